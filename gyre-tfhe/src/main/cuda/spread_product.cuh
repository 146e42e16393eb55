// The external product of one ciphertext, spread over four warps.
//
// The transform is 16 x 8 x 8, with j = 64 a + 8 b + c and k = k1 + 16 k2 + 128 k3:
//   pass 1, over a: twist by z^(64 a), DFT to k1.              Thread (polynomial, b, c), 16 points.
//   pass 2, over b: twiddle by z^(8 b (4 k1 + 1)), DFT to k2.  Thread (k1, c), 8 points of each polynomial.
//   pass 3, over c: twiddle by z^(c (4 k + 1)), DFT to k3.     Thread (k1, k2), likewise.
// The inverse runs the passes backwards on the conjugate, with the same twiddles, which stay in registers. Passes 2
// and 3 exchange values within a warp, and take the two polynomials in turn so that one moves while the other computes.
#pragma once

#include "accumulator.cuh"
#include "dft.cuh"
#include "ggsw_layout.cuh"

constexpr int kSpreadThreads = 128;

// The factors z^(e j) for j < 8.
class Twiddles {
 public:
  DEV explicit Twiddles(int e) {
#pragma unroll
    for (int j = 0; j < 4; j++) low_[j] = root(e * j), high_[j] = sheared_root(e * (j + 4));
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

class SpreadProduct {
 public:
  using Tiles = cplx[2][kHalf];

  DEV SpreadProduct(Tiles& tiles, int thread)
      : tiles_(tiles),
        thread_(thread),
        second_(8 * (4 * (thread / 8) + 1)),
        third_(4 * spread_frequency(0, thread) + 1) {}

  // Thread t works on polynomial t / 64, and on its pairs t % 64 + 64 a. digits(a) gives the input, and take(a, pair)
  // gets the product. key.await() gives the GGSW, and key.release() is called once no thread needs it.
  template <class Digits, class Key, class Take>
  DEV void run(Digits digits, Key& key, Take take) const {
    cplx* const own = tiles_[thread_ / 64] + slot(0, thread_ % 64 / 8, thread_ % 8);
    cplx x[16], y[16];
#pragma unroll
    for (int a = 0; a < 8; a++) twisted_first_stage(x, a, digits(a), digits(a + 8));
    finish_dft(x, y);
#pragma unroll
    for (int k1 = 0; k1 < 16; k1++) own[64 * k1] = y[k1];
    __syncthreads();

    multiply(key);
    __syncthreads();
    key.release();

#pragma unroll
    for (int k1 = 0; k1 < 16; k1++) y[k1] = own[64 * k1];
    dft(y);
#pragma unroll
    for (int a = 0; a < 16; a++) take(a, round_conjugate(twist(y[a], 2 * a)));
  }

 private:
  // Each k1 has an 8 x 8 square, swizzled so that neither its rows nor its columns meet bank conflicts.
  DEV static int slot(int k1, int row, int column) { return 64 * k1 + 8 * row + (column ^ row); }

  DEV cplx& in_column(int p, int i) const { return tiles_[p][slot(thread_ / 8, i, thread_ % 8)]; }
  DEV cplx& in_row(int p, int i) const { return tiles_[p][slot(thread_ / 8, thread_ % 8, i)]; }

  // Passes 2 and 3, the product with the key, and those passes backwards.
  template <class Key>
  DEV void multiply(Key& key) const {
    cplx v[2][8], w[2][8];
#pragma unroll
    for (int i = 0; i < 16; i++) v[i / 8][i % 8] = in_column(i / 8, i % 8);
#pragma unroll
    for (int p = 0; p < 2; p++) {
      second_.forward(v[p]);
#pragma unroll
      for (int i = 0; i < 8; i++) in_column(p, i) = v[p][i];
      __syncwarp();
#pragma unroll
      for (int i = 0; i < 8; i++) v[p][i] = in_row(p, i);
    }
    const cplx* const ggsw = key.await();
    third_.forward(v[0]);
    third_.forward(v[1]);
#pragma unroll
    for (int p = 0; p < 2; p++) {
#pragma unroll
      for (int k3 = 0; k3 < 8; k3++) {
        const cplx from_mask = mul(v[0][k3], ggsw[spread_index(k3, thread_, 0, p)]);
        w[p][k3] = conjugate(mul_add(v[1][k3], ggsw[spread_index(k3, thread_, 1, p)], from_mask));
      }
      third_.backward(w[p]);
#pragma unroll
      for (int i = 0; i < 8; i++) in_row(p, i) = w[p][i];
      __syncwarp();
#pragma unroll
      for (int i = 0; i < 8; i++) w[p][i] = in_column(p, i);
    }
#pragma unroll
    for (int p = 0; p < 2; p++) {
      second_.backward(w[p]);
#pragma unroll
      for (int i = 0; i < 8; i++) in_column(p, i) = w[p][i];
    }
  }

  Tiles& tiles_;
  int thread_;
  Twiddles second_, third_;
};
