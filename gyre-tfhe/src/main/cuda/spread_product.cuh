// The external product of one ciphertext, spread over four warps.
//
// spread_passes.cuh describes the transform. Its twiddles stay in registers here. Passes 2 and 3 take the two
// polynomials in turn, so that one moves while the other computes.
#pragma once

#include "accumulator.cuh"
#include "ggsw_layout.cuh"
#include "spread_passes.cuh"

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
    cplx* const own = tiles_[thread_ / 64] + tile_slot(0, thread_ % 64 / 8, thread_ % 8);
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
  DEV cplx& in_column(int p, int i) const { return tiles_[p][tile_slot(thread_ / 8, i, thread_ % 8)]; }
  DEV cplx& in_row(int p, int i) const { return tiles_[p][tile_slot(thread_ / 8, thread_ % 8, i)]; }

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
