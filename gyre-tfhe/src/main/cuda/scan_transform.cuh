// The transform of the scan's kernels: that of spread_passes.cuh, for one or two polynomials, with its twiddles from a
// table. They are read at each use, since the kernels need their registers for sums.
//
// A spectrum holds p(z^(4 k + 1)) at spectrum_place(k), in global and in shared memory alike. A thread's eight points
// are 8 apart there, in the part of a tile that its own warp works on.
#pragma once

#include "circle.cuh"
#include "ptx.cuh"
#include "spread_passes.cuh"

using Spectrum = cplx[kHalf];

// The table has pass 3's twiddles as [j][thread], and then pass 2's as [j][k1].
constexpr int kSecondTwiddles = 8 * kSpreadThreads;

DEV int spectrum_place(uint32_t k) { return 64 * (k % 16) + 8 * (k / 128) + k / 16 % 8; }

// The exponent of z at which a place's value is taken.
DEV int point_at(uint32_t place) { return 4 * (place / 64 + 16 * (place % 8) + 128 * (place / 8 % 8)) + 1; }

// Added to a double, this leaves no bits after the point.
constexpr double kRounder = 0x1.8p52;

// One thread's part. A barrier of all 128 threads must come between the two halves of either direction.
class ScanTransform {
 public:
  DEV ScanTransform(const cplx* twiddles, int thread) : twiddles_(twiddles), thread_(thread) {}

  // Of this thread's point k3.
  DEV int place(int k3) const { return 64 * (thread_ / 8) + thread_ % 8 + 8 * k3; }

  // In pass 1, where this thread keeps pair a: the coefficients thread % 64 + 64 a, and N / 2 further on.
  DEV cplx& pair(cplx* tile, int a) const { return tile[tile_slot(a, thread_ % 64 / 8, thread_ % 8)]; }

  // Pass 1, by 64 threads a polynomial. pairs(a) gives the coefficients.
  template <class Pairs>
  DEV void start_forward(cplx* tile, Pairs pairs) const {
    cplx x[16], y[16];
#pragma unroll
    for (int a = 0; a < 8; a++) twisted_first_stage(x, a, pairs(a), pairs(a + 8));
    finish_dft(x, y);
#pragma unroll
    for (int k1 = 0; k1 < 16; k1++) pair(tile, k1) = y[k1];
  }

  template <int Count>
  DEV void finish_forward(Spectrum* tiles, cplx (&v)[Count][8]) const {
    const Twiddles second = second_pass();
#pragma unroll
    for (int p = 0; p < Count; p++) {
#pragma unroll
      for (int i = 0; i < 8; i++) v[p][i] = in_column(tiles[p], i);
      second.forward(v[p]);
#pragma unroll
      for (int i = 0; i < 8; i++) in_column(tiles[p], i) = v[p][i];
    }
    const Twiddles third = third_pass();
    __syncwarp();
#pragma unroll
    for (int p = 0; p < Count; p++) {
#pragma unroll
      for (int i = 0; i < 8; i++) v[p][i] = in_row(tiles[p], i);
      third.forward(v[p]);
    }
    __syncwarp();
  }

  // Passes 3 and 2 backwards. It spoils v.
  template <int Count>
  DEV void start_backward(Spectrum* tiles, cplx (&v)[Count][8]) const {
    const Twiddles third = third_pass(), second = second_pass();
#pragma unroll
    for (int p = 0; p < Count; p++) {
#pragma unroll
      for (int i = 0; i < 8; i++) v[p][i] = conjugate(v[p][i]);
      third.backward(v[p]);
#pragma unroll
      for (int i = 0; i < 8; i++) in_row(tiles[p], i) = v[p][i];
    }
    __syncwarp();
#pragma unroll
    for (int p = 0; p < Count; p++) {
#pragma unroll
      for (int i = 0; i < 8; i++) v[p][i] = in_column(tiles[p], i);
      second.backward(v[p]);
#pragma unroll
      for (int i = 0; i < 8; i++) in_column(tiles[p], i) = v[p][i];
    }
  }

  // Pass 1 backwards, by 64 threads a polynomial. Gives the pairs of coefficients modulo 1, plus the integer `offset`.
  DEV void finish_backward(cplx* tile, cplx (&pairs)[16], double offset = 0) const {
#pragma unroll
    for (int k1 = 0; k1 < 16; k1++) pairs[k1] = pair(tile, k1);
    dft(pairs);
    auto reduce = [=](double x) { return fma(x, 1.0 / kHalf, (kRounder + offset) - fma(x, 1.0 / kHalf, kRounder)); };
#pragma unroll
    for (int a = 0; a < 16; a++) {
      const cplx v = twist(pairs[a], 2 * a);
      pairs[a] = {reduce(v.x), reduce(-v.y)};
    }
  }

 private:
  DEV Twiddles second_pass() const { return Twiddles(twiddles_ + kSecondTwiddles + thread_ / 8, 16); }
  DEV Twiddles third_pass() const { return Twiddles(twiddles_ + thread_, kSpreadThreads); }
  DEV cplx& in_column(cplx* tile, int i) const { return tile[tile_slot(thread_ / 8, i, thread_ % 8)]; }
  DEV cplx& in_row(cplx* tile, int i) const { return tile[tile_slot(thread_ / 8, thread_ % 8, i)]; }

  const cplx* const twiddles_;
  const uint32_t thread_;
};
