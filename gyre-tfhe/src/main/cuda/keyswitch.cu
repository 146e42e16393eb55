// From a layer's items to n + 1 32-bit words each: out = (0, b) - digits x key, then the centred switch's correction.
#include "keyswitch_layout.cuh"
#include "layer.cuh"
#include "ptx.cuh"

// The balanced decomposition of a torus word, least significant digit first. Digits lie in [-B / 2, B / 2], and a tie
// goes either way equally often, so that they have mean zero. base_log x levels is at most 30.
class Digits {
 public:
  Digits() = default;

  DEV Digits(uint64_t word, int bits) {
    const int top = word >> (63 - bits), rounded = top & 1;
    rest_ = ((top >> 1) + rounded) & ((1 << bits) - 1);
    if (rest_ + rounded > 1 << (bits - 1)) rest_ -= 1 << bits;
  }

  DEV int next(int base_log) {
    const int digit = rest_ & ((1 << base_log) - 1);
    rest_ >>= base_log;
    const int carry = digit + (rest_ >> (base_log - 1) & 1) > 1 << (base_log - 1);
    rest_ += carry;
    return digit - (carry << base_log);
  }

 private:
  int rest_;
};

// Forms each item's sum, decomposes its mask, and starts its output at (0, b). A warp takes one run of 16 items.
// Grid: (items / 16, kRuns / 8), the items rounded up to whole tiles of the product.
extern "C" __global__ void __launch_bounds__(256)
    keyswitch_digits(const int64_t* __restrict__ layer, int gates, int64_t first_item, int count,
                     const uint64_t* __restrict__ blocks, int base_log, int levels, int n, uint4* __restrict__ digits,
                     uint32_t* __restrict__ out) {
  const int lane = threadIdx.x % 32, run = blockIdx.y * 8 + threadIdx.x / 32;
  Digits state[2][8];
#pragma unroll
  for (int h = 0; h < 2; h++) {
    const int ct = blockIdx.x * 16 + lane / 4 + 8 * h;
    uint64_t sum[8] = {};
    if (ct < count) {
      const Item item(layer, gates, first_item + ct);
      item.combine(blocks, 32 * run + lane % 4, 4, sum);
      for (int word = 4 * run + lane % 4; word <= n; word += 4 * kRuns)
        out[size_t(ct) * (n + 1) + word] = word == n ? top_half(item.body(blocks)) : 0;
    }
#pragma unroll
    for (int e = 0; e < 8; e++) state[h][e] = Digits(sum[e], base_log * levels);
  }
  auto four_bytes = [&](Digits* four) {
    uint32_t bytes = 0;
#pragma unroll
    for (int e = 0; e < 4; e++) bytes |= uint32_t(four[e].next(base_log) & 255) << 8 * e;
    return bytes;
  };
  for (int level = 0; level < levels; level++)
    digits[digits_index(blockIdx.x, run * levels + level, levels) + lane] = {
        four_bytes(state[0]), four_bytes(state[1]), four_bytes(state[0] + 4), four_bytes(state[1] + 4)};
}

// Subtracts the product. A warp computes 64 items by 16 words, and a block twice that each way.
// Grid: ((n + 1) / 32, items / 128, slices of the sum), the slices a power of two up to 16.
extern "C" __global__ void __launch_bounds__(128, 2)
    keyswitch_product(const uint4* __restrict__ digits, const uint4* __restrict__ key, int count, int levels, int n,
                      uint32_t* __restrict__ out) {
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int row_tile = blockIdx.y * 8 + warp / 2 * 4, column_tile = blockIdx.x * 4 + warp % 2 * 2;
  if (row_tile * 16 >= count) return;
  const int steps = kRuns * levels / gridDim.z, first = blockIdx.z * steps;
  digits += digits_index(row_tile, first, levels) + lane;
  key += key_index(column_tile, first, levels) + lane;

  int sum[4][2][4][4] = {};  // row tile, column tile, plane, fragment element
#pragma unroll 1
  for (int done = 0; done < steps; done += 4, digits += 4 * 32, key += 4 * 64) {
#pragma unroll
    for (int s = 0; s < 4; s++) {
      uint4 a[4];
#pragma unroll
      for (int r = 0; r < 4; r++) a[r] = digits[digits_index(r, s, levels)];
#pragma unroll
      for (int c = 0; c < 2; c++)
#pragma unroll
        for (int p = 0; p < 2; p++) {
          const uint4 b = key[key_index(c, s, levels) + 32 * p];
#pragma unroll
          for (int r = 0; r < 4; r++) {
            mma_s8_u8(sum[r][c][2 * p], a[r], b.x, b.y);
            mma_s8_u8(sum[r][c][2 * p + 1], a[r], b.z, b.w);
          }
        }
    }
  }
#pragma unroll
  for (int r = 0; r < 4; r++)
#pragma unroll
    for (int c = 0; c < 2; c++)
#pragma unroll
      for (int e = 0; e < 4; e++) {
        const int ct = (row_tile + r) * 16 + lane / 4 + 8 * (e / 2);
        const int word = (column_tile + c) * 8 + 2 * (lane % 4) + e % 2;
        uint32_t v = 0;
#pragma unroll
        for (int p = 0; p < 4; p++) v += uint32_t(sum[r][c][p][e]) << (8 * p);
        if (ct < count && word <= n) atomicSub(&out[size_t(ct) * (n + 1) + word], v);
      }
}

// The centred modulus switch. Rounding mask word i by e_i moves the phase by e_i s_i, and a key bit is 1/2 on average:
// adding half the sum of the e_i to the body leaves e_i (s_i - 1/2), which has half the variance. Half a step of the
// new modulus is taken off too, which centres the table's boxes. Grid: count / 4, a warp an item.
extern "C" __global__ void __launch_bounds__(128) keyswitch_centre(uint32_t* __restrict__ out, int count, int n) {
  const int lane = threadIdx.x % 32, ct = blockIdx.x * 4 + threadIdx.x / 32;
  if (ct >= count) return;
  uint32_t* const words = out + size_t(ct) * (n + 1);
  int error = 0;  // at most 2^19 a word
  for (int i = lane; i < n; i += 32) error += int((uint32_t(switch_modulus(words[i])) << 20) - words[i]);
  error = __reduce_add_sync(~0u, error);
  if (lane == 0) words[n] += error / 2 - (1 << 19);
}
