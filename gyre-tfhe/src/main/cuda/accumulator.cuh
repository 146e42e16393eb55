// What the blind rotations do with their accumulator. It holds the top 32 bits of each coefficient, in pairs:
// pair j of a polynomial is coefficients j and j + N / 2, which the transform takes as one complex number.
#pragma once

#include "complex.cuh"
#include "layer.cuh"
#include "ptx.cuh"

// Pair j of the body that a rotation starts from: the gate's table in boxes of N / 16, moved down by its phase and by
// the switched body of the input.
DEV uint2 initial_pair(const Gate& gate, int body_shift, int j) {
  auto coefficient = [&](int i) {
    const int p = i + body_shift + int(gate.phase);
    const uint32_t entry = uint32_t(gate.table[p % kN / (kN / 16)]) << 27;
    return p & kN ? -entry : entry;
  };
  return {coefficient(j), coefficient(j + kHalf)};
}

// The decomposition in one level: a coefficient's top bits, rounded, as a signed number.
struct Gadget {
  int dropped;
  uint32_t half;

  DEV explicit Gadget(int base_log, bool ties_down = false)
      : dropped(32 - base_log), half((1u << (31 - base_log)) - ties_down) {}
  DEV double digit(uint32_t v) const { return double(int32_t(v + half) >> dropped); }
  DEV cplx digits(uint2 pair) const { return {digit(pair.x), digit(pair.y)}; }
};

// A pair from the conjugate of its value. Values stay far below 2^63, so one conversion both rounds and reduces.
DEV uint2 round_conjugate(cplx v) { return {uint32_t(__double2ll_rn(v.x)), -uint32_t(__double2ll_rn(v.y))}; }

// Reads X^a p - p for a polynomial p in shared memory. X^(N / 2) is i, so the rotation is a cyclic shift of the pairs
// by a % 1024 and a / 1024 quarter turns, with one more turn for the pairs that wrap.
class RotatedDifference {
 public:
  // `own` is the address of pair `first`, the first that this thread holds.
  DEV RotatedDifference(const uint2* own, int first, int a)
      : turns_(a >> 10),
        start_(first - (a & 1023)),
        even_sign_(1 - ((turns_ + 1) & 2)),
        odd_sign_(1 - (turns_ & 2)),
        even_source_(shared_address(own - (a & 1023) + (turns_ & 1 ? kHalf : 0))),
        odd_source_(shared_address(own - (a & 1023) + (turns_ & 1 ? 0 : kHalf))) {}

  // Pair first + offset of the difference, given that pair of p.
  DEV uint2 at(int offset, uint2 p) const {
    const bool odd = less_xor(start_, -offset, turns_ & 1);
    const uint2 v = load_shared((odd ? odd_source_ : even_source_) + offset * sizeof(uint2));
    return {odd ? -odd_sign_ * v.y - p.x : even_sign_ * v.x - p.x,
            odd ? odd_sign_ * v.x - p.y : even_sign_ * v.y - p.y};
  }

 private:
  int turns_, start_;
  uint32_t even_sign_, odd_sign_, even_source_, odd_source_;
};

// Sample extraction into each of an item's outputs, by `threads` threads together.
DEV void extract(const Item& item, const uint2* mask, const uint2* body, uint64_t* blocks, int thread, int threads) {
  auto coefficient = [](const uint2* pairs, int i) { return i < kHalf ? pairs[i].x : pairs[i - kHalf].y; };
  item.each_output(blocks, [&](uint64_t* out, int offset) {
    const int h = offset * (kN / 16);
#pragma unroll 4
    for (int j = thread; j < kN; j += threads) {
      const uint32_t v = coefficient(mask, (h - j) & (kN - 1));
      out[j] = uint64_t(j <= h ? v : -v) << 32;
    }
    if (thread == 0) out[kN] = uint64_t(coefficient(body, h)) << 32;
  });
}
