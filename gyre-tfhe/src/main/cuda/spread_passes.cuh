// The parts of a transform of two polynomials that is spread over four warps.
//
// The transform is 16 x 8 x 8, with j = 64 a + 8 b + c and k = k1 + 16 k2 + 128 k3:
//   pass 1, over a: twist by z^(64 a), DFT to k1.              Thread (polynomial, b, c), 16 points.
//   pass 2, over b: twiddle by z^(8 b (4 k1 + 1)), DFT to k2.  Thread (k1, c), 8 points of each polynomial.
//   pass 3, over c: twiddle by z^(c (4 k + 1)), DFT to k3.     Thread (k1, k2), likewise.
// The inverse runs the passes backwards on the conjugate, with the same twiddles. Between passes a polynomial is in a
// tile of shared memory. Passes 2 and 3 exchange values within a warp.
#pragma once

#include "dft.cuh"

constexpr int kSpreadThreads = 128;

// In a tile each k1 has an 8 x 8 square, swizzled so that neither its rows nor its columns meet bank conflicts.
DEV int tile_slot(int k1, int row, int column) { return 64 * k1 + 8 * row + (column ^ row); }

// The factors z^(e j) for j < 8. From j = 4 on, `back` is taken off j.
class Twiddles {
 public:
  DEV explicit Twiddles(int e, int back = 0) {
#pragma unroll
    for (int j = 0; j < 4; j++) low_[j] = root(e * j), high_[j] = sheared_root(e * (j + 4 - back));
  }

  // From a table that save() wrote, whose entries are `stride` apart.
  DEV Twiddles(const cplx* table, int stride) {
#pragma unroll
    for (int j = 0; j < 4; j++) {
      const cplx high = __ldg(table + (j + 4) * stride);
      low_[j] = j == 0 ? cplx{1, 0} : __ldg(table + j * stride), high_[j] = {high.x, high.y};
    }
  }

  DEV void save(cplx* table, int stride) const {
#pragma unroll
    for (int j = 0; j < 4; j++) table[j * stride] = low_[j], table[(j + 4) * stride] = {high_[j].c, high_[j].t};
  }

  DEV void forward(cplx (&v)[8]) const {
    cplx x[8];
#pragma unroll
    for (int j = 0; j < 4; j++) first_stage(x, j, times_low(v[j], j), shear(v[j + 4], high_[j].t), high_[j].c);
    finish_dft(x, v);
  }

  DEV void backward(cplx (&v)[8]) const {
    dft(v);
#pragma unroll
    for (int j = 0; j < 4; j++) v[j] = times_low(v[j], j), v[j + 4] = scale(high_[j].c, shear(v[j + 4], high_[j].t));
  }

 private:
  DEV cplx times_low(cplx v, int j) const { return j == 0 ? v : mul(v, low_[j]); }

  cplx low_[4];
  Sheared high_[4];
};
