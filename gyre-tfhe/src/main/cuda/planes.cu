// Stored bit planes to whole ones, and those to blocks. Planes.java has the layout.
#include "aes.cuh"

constexpr int kRows = 2048;  // in a stripe, and coefficients in a polynomial
constexpr int kThreads = 128;
constexpr int kRaise = 21;  // from a plane's bit to the lower bit of a block's value

DEV int coefficient_of(int row) { return __brev(row) >> 21; }  // its own inverse

// A stored word is the top 48 bits of a coefficient.
DEV uint64_t stored_word(const uint16_t* words, int64_t index) {
  const uint16_t* const at = words + 3 * index;
  return uint64_t(at[0]) << 16 | uint64_t(at[1]) << 32 | uint64_t(at[2]) << 48;
}

// The masks are the key's stream from polynomial `first_mask` on. If that is negative they are the first `mask_words`
// stored words, or zero if there are none. The bodies follow those words. Grid: one block for each plane of each
// stripe.
extern "C" __global__ void __launch_bounds__(kThreads)
    expand_planes(uint64_t key_low, uint64_t key_high, int64_t first_mask, int64_t mask_words, int planes,
                  int first_row, int rows, int stride, const uint16_t* __restrict__ payload,
                  uint64_t* __restrict__ words) {
  __shared__ uint32_t table[256];
  const int64_t number = blockIdx.x, stripe = number / planes, plane = number % planes;
  uint64_t* const out = words + (stripe * stride + plane) * 2 * kRows;
  if (first_mask >= 0) {
    for (int i = threadIdx.x; i < 256; i += kThreads) table[i] = aes_table.column[i];
    __syncthreads();
    const Aes aes(table, Bits128(key_high) << 64 | key_low);
    for (int j = 2 * threadIdx.x; j < kRows; j += 2 * kThreads) {
      const Bits128 pair = aes.encrypt(reverse_bytes(((first_mask + number) * kRows + j) / 2));
      out[j] = pair;
      out[j + 1] = pair >> 64;
    }
  } else {
    for (int j = threadIdx.x; j < kRows; j += kThreads)
      out[j] = mask_words > 0 ? stored_word(payload, number * kRows + j) : 0;
  }
  for (int j = threadIdx.x; j < kRows; j += kThreads) {
    const int64_t row = stripe * kRows + coefficient_of(j) - first_row;
    out[kRows + j] = row >= 0 && row < rows ? stored_word(payload, mask_words + row * planes + plane) : 0;
  }
}

// From the whole planes of one stripe. Grid: one thread block for each two bits of each row.
extern "C" __global__ void __launch_bounds__(kThreads)
    extract_blocks(int bits, int first_row, const uint64_t* __restrict__ words, uint64_t* __restrict__ blocks) {
  const int digits = (bits + 1) / 2, bit = 2 * (blockIdx.x % digits);
  const int c = coefficient_of(first_row + blockIdx.x / digits);
  const uint64_t* const low = words + bit * 2 * kRows;
  auto sum = [&](int j) { return (low[j] + (bit + 1 < bits ? 2 * low[2 * kRows + j] : 0)) << kRaise; };
  uint64_t* const out = blocks + int64_t(blockIdx.x) * (kRows + 1);
  for (int j = threadIdx.x; j < kRows; j += kThreads) out[j] = j <= c ? sum(c - j) : -sum(kRows + c - j);
  if (threadIdx.x == 0) out[kRows] = sum(kRows + c);
}
