// Runs a scan's steps on rows whose leaves are ready. A block of 128 threads takes one row at a time through them all.
//
// ScanCode.java writes the steps, as 32-bit words:
//   an emit:   0, output, form
//   a product: levels, register, 1 if high - low has no mask, the levels' scales as bytes, the forms high - low and
//              low, the number of selectors, and for each its exponent and its leaf at each level
//   a form:    the number of terms, and for each 2N times its register plus its exponent
// A leaf is one of the row's own, or one of partner p's plus (p + 1) 2^20, or the complement of the number of a hidden
// one, which all rows share. An exponent e stands for X^e, so those from N up negate. Register 0 is the clear 1. As
// many of the next as fit are in shared memory, and the rest in global memory.
#include "scan_transform.cuh"

using Accumulator = uint32_t[2][kN];

// A thread's words of an accumulator: those of half thread / 64, at thread % 64 + 64 i.
using Words = uint32_t[32];

struct Shared {
  Spectrum tiles[2];
  cplx factor[2][8][kSpreadThreads];  // the mask and body that digits are multiplied by; each thread has its own part
};                                    // registers follow
static_assert(sizeof(Shared) == 65536, "CudaScanKernels.java repeats this size");

struct ClearOne {
  Accumulator words = {};
  constexpr ClearOne() {
    for (int j = 0; j < 26; j++) words[1][j] = 1u << (31 - j);
  }
};
__device__ const ClearOne clear_one;

// Where one row's leaves are.
struct Leaves {
  const Spectrum *own, *hidden, *joined;
  const int32_t* partners;  // for each, the place of its first leaf among the joined ones

  DEV const Spectrum* operator[](int leaf) const {
    if (leaf < 0) return hidden + 2 * ~leaf;
    return leaf < 1 << 20 ? own + 2 * leaf : joined + 2 * size_t(partners[(leaf >> 20) - 1] + leaf % (1 << 20));
  }
};

class Row {
 public:
  DEV Row(const cplx* twiddles, const Spectrum* square_key, int near_registers, Accumulator* far)
      : transform_(twiddles, threadIdx.x), square_key_(square_key), near_registers_(near_registers), far_(far) {}

  DEV static const int32_t* after_form(const int32_t* form) { return form + 1 + *form; }

  // Adds X^shift times a form to a total.
  DEV void emit(const int32_t* form, int shift, Accumulator& total) const {
    Words words;
    evaluate(form, words);
#pragma unroll
    for (int i = 0; i < 32; i++) {
      const int at = first() + 64 * i + shift;
      atomicAdd(total[half()] + at % kN, at & kN ? -words[i] : words[i]);
    }
  }

  // Returns the next step.
  DEV const int32_t* product(const int32_t* step, const Leaves& leaves) const {
    const int levels = step[0];
    const int32_t *const low = after_form(step + 4), *const selectors = after_form(low);
    cplx square[1][8] = {}, result[2][8] = {};  // the phase is result's, plus square times the secret's square
    Words words;
    evaluate(step + 4, words);
    if (!step[2]) {
      // A product is a large double whose low bits are zero, so ties are common. They go to even: if all went up, every
      // row would have the same error, and a total would add those in step.
      const int dropped = 32 - (step[3] >> 8 * (levels - 1) & 255);
#pragma unroll
      for (int i = 0; i < 32; i++) words[i] -= ~words[i] >> dropped & 1;
    }
#pragma unroll 1
    for (int level = 0, done = 0; level < levels; level++) {
      fetch_multiplier(selectors, levels, level, leaves);
      const int scale = step[3] >> 8 * level & 255, drop = 31 - (scale - done);
      auto digit = [&](uint32_t word) { return double(((int32_t(word << done) >> drop) + 1) >> 1); };
      if (level > 0) __syncthreads();
      transform_.start_forward(sm_.tiles[half()], [&](int a) { return cplx{digit(words[a]), digit(words[a + 16])}; });
      __syncthreads();
      cplx digits[2][8];
      transform_.finish_forward(sm_.tiles, digits);
      await_copies();
#pragma unroll
      for (int k3 = 0; k3 < 8; k3++) {
        const cplx mask = factor(0, k3), body = factor(1, k3);
        square[0][k3] = mul_add(digits[0][k3], mask, square[0][k3]);
        result[0][k3] = mul_add(digits[0][k3], body, mul_add(digits[1][k3], mask, result[0][k3]));
        result[1][k3] = mul_add(digits[1][k3], body, result[1][k3]);
      }
      done = scale;
    }
    if (!step[2]) relinearise(square, result);
    transform_.start_backward(sm_.tiles, result);
    evaluate(low, words);
    __syncthreads();
    cplx pairs[16];
    transform_.finish_backward(sm_.tiles[half()], pairs, 0x1.8p20);  // which puts 32 bits of fraction in the low word
    with_register(step[1], [&](uint32_t* to) {
#pragma unroll
      for (int a = 0; a < 16; a++) {
        to[first() + 64 * a] = words[a] + __double2loint(pairs[a].x);
        to[first() + 64 * a + kHalf] = words[a + 16] + __double2loint(pairs[a].y);
      }
    });
    __syncthreads();
    return selectors + 1 + *selectors * (1 + levels);
  }

 private:
  DEV static int half() { return threadIdx.x / 64; }
  DEV static int first() { return threadIdx.x % 64; }
  DEV cplx& factor(int half, int k3) const { return sm_.factor[half][k3][threadIdx.x]; }

  // Calls use(words) with this thread's half of a register. Two calls let the compiler see which memory it is in.
  template <class Use>
  DEV void with_register(int index, Use use) const {
    if (uint32_t(index - 1) < near_registers_) {
      use(reinterpret_cast<Accumulator*>(&sm_ + 1)[index - 1][half()]);
    } else {
      use(index == 0 ? const_cast<uint32_t*>(clear_one.words[half()]) : far_[index - 1 - near_registers_][half()]);
    }
  }

  DEV void evaluate(const int32_t* form, Words& sum) const {
#pragma unroll
    for (int i = 0; i < 32; i++) sum[i] = 0;
#pragma unroll 1
    for (int term = 1; term <= *form; term++) {
      const uint32_t exponent = uint32_t(form[term]) % (2 * kN);
      with_register(uint32_t(form[term]) / (2 * kN), [&](const uint32_t* words) {
        if (exponent % kN == 0) {
          const uint32_t sign = exponent == 0 ? 1 : -1;
#pragma unroll
          for (int i = 0; i < 32; i++) sum[i] += sign * words[first() + 64 * i];
        } else {
#pragma unroll
          for (int i = 0; i < 32; i++) {
            const uint32_t from = first() + 64 * i - exponent;
            sum[i] += from & kN ? -words[from % kN] : words[from % kN];
          }
        }
      });
    }
  }

  DEV void fetch(const Spectrum* ciphertext) const {
#pragma unroll
    for (int i = 0; i < 16; i++) start_copy(&factor(i / 8, i % 8), ciphertext[i / 8] + transform_.place(i % 8));
  }

  // Puts the sum of the selectors' leaves in `factor`. One plain leaf arrives while the digits are transformed.
  DEV void fetch_multiplier(const int32_t* selectors, int levels, int level, const Leaves& leaves) const {
    const int count = *selectors++;
    auto leaf = [&](int i, int level) { return leaves[selectors[i * (1 + levels) + 1 + level]]; };
    if (count == 1 && *selectors == 0) return fetch(leaf(0, level));
    for (int ahead = level == 0 ? 0 : level + 1; ahead < min(levels, level + 2); ahead++)
      for (int i = 0; i < 2 * count; i++) prefetch_line(leaf(i / 2, ahead)[i % 2] + 8 * threadIdx.x);
#pragma unroll 1
    for (int from = 0; from < 8; from += 4) {  // half of the points at a time, for want of registers
      cplx sum[4][2] = {};
#pragma unroll 1
      for (int i = 0; i < count; i++) {
        const Spectrum* const summand = leaf(i, level);
        cplx values[4][2], shifts[4];
#pragma unroll
        for (int k = 0; k < 4; k++) {
          const int place = transform_.place(from + k);
          values[k][0] = load_once(summand[0] + place), values[k][1] = load_once(summand[1] + place);
          shifts[k] = power_of_z(selectors[i * (1 + levels)] * point_at(place));
        }
#pragma unroll
        for (int k = 0; k < 8; k++) sum[k / 2][k % 2] = mul_add(values[k / 2][k % 2], shifts[k / 2], sum[k / 2][k % 2]);
      }
#pragma unroll
      for (int k = 0; k < 8; k++) factor(k % 2, from + k / 2) = sum[k / 2][k % 2];
    }
  }

  // Rounds the part that the secret's square multiplies to one digit of 27 bits, and switches it into the result.
  DEV void relinearise(cplx (&square)[1][8], cplx (&result)[2][8]) const {
    fetch(square_key_);
    transform_.start_backward(sm_.tiles, square);
    __syncthreads();
    if (half() == blockIdx.x % 2) {
      cplx pairs[16];
      transform_.finish_backward(sm_.tiles[0], pairs);
      auto digit = [](double x) { return fma(x, 0x1p27, kRounder) - kRounder; };
      transform_.start_forward(sm_.tiles[0], [&](int a) { return cplx{digit(pairs[a].x), digit(pairs[a].y)}; });
    }
    __syncthreads();
    transform_.finish_forward(sm_.tiles, square);
    await_copies();
#pragma unroll
    for (int i = 0; i < 16; i++)
      result[i / 8][i % 8] = mul_add(square[0][i % 8], factor(i / 8, i % 8), result[i / 8][i % 8]);
  }

  Shared& sm_ = dynamic_shared<Shared>();
  const ScanTransform transform_;
  const Spectrum* const square_key_;
  const int near_registers_;
  Accumulator* const far_;
};

// `placements` has each row's slot and shift. A slot outside the totals drops its row. Each block has `far_registers`
// accumulators of its own in `far`. Grid: any number of blocks.
extern "C" __global__ void __launch_bounds__(kSpreadThreads, 2)
    scan_rows(const int32_t* __restrict__ code, int steps, const Spectrum* __restrict__ leaves, int leaves_a_row,
              const Spectrum* __restrict__ hidden, const Spectrum* __restrict__ joined,
              const int32_t* __restrict__ partners, int partners_a_row, const int32_t* __restrict__ placements,
              int rows, const Spectrum* __restrict__ square_key, const cplx* __restrict__ twiddles, int near_registers,
              Accumulator* far, int far_registers, Accumulator* totals, int64_t slots, int outputs) {
  const Row row(twiddles, square_key, near_registers, far + size_t(blockIdx.x) * far_registers);
  for (int r = blockIdx.x; r < rows; r += gridDim.x) {
    const int slot = placements[2 * r];
    if (slot < 0 || slot >= slots) continue;
    const int32_t* step = code;
#pragma unroll 1
    for (int left = steps; left > 0; left--) {
      if (*step == 0) {
        row.emit(step + 2, placements[2 * r + 1] & (kN - 1), totals[size_t(slot) * outputs + step[1]]);
        step = Row::after_form(step + 2);
      } else {
        step =
            row.product(step, {leaves + size_t(r) * leaves_a_row * 2, hidden, joined, partners + r * partners_a_row});
      }
    }
  }
}
