// DFTs of up to 32 points in one thread's registers. The first stage is apart from the rest, so that it can absorb
// the factors that its inputs still owe.
#pragma once

#include "roots.cuh"

// Of pi e / 64. In constant memory, since a 64-bit literal costs two extra instructions a use.
struct Angles {
  double cos[32] = {}, tan[32] = {};
  constexpr Angles() {
    for (int e = 0; e < 32; e++) {
      const long double c = exact_sine(kHalf - 32 * e);
      cos[e] = c, tan[e] = exact_sine(32 * e) / c;
    }
  }
};
__constant__ Angles angles;

DEV double tangent(int e) { return e == 16 ? 1 : angles.tan[e]; }

// v exp(i pi e / 64)
DEV cplx twist(cplx v, int e) { return e == 0 ? v : mul(v, {angles.cos[e], angles.cos[32 - e]}); }

// The first stage, for inputs j and j + Size / 2 equal to a and c b.
template <int Size>
DEV void first_stage(cplx (&x)[Size], int j, cplx a, cplx b, double c) {
  x[j] = axpy(c, b, a), x[j + Size / 2] = axpy(-c, b, a);
}

// The same for inputs a and b that are yet to be twisted: input j by exp(i pi j / (2 Size)).
template <int Size>
DEV void twisted_first_stage(cplx (&x)[Size], int j, cplx a, cplx b) {
  const int e = 32 / Size * j;
  first_stage(x, j, twist(a, e), shear(b, tangent(e + 16)), angles.cos[e + 16]);
}

// The other stages, by conjugate-pair split radix: 112 operations for 16 points.
// out[m] = sum_j input((First + j Stride) mod Size) exp(2 pi i j m / R).
template <int Size, int R = Size, int First = 0, int Stride = 1>
DEV void finish_dft(const cplx (&x)[Size], cplx* out) {
  constexpr int Q = R / 4, H = Size / 2;
  auto sum_at = [&](int j) { return x[j & (H - 1)]; };  // of inputs j and j + H
  auto dif_at = [&](int j) { return j & H ? negate(x[j & (Size - 1)]) : x[(j + H) & (Size - 1)]; };
  if constexpr (R == 2) {
    out[0] = sum_at(First), out[1] = dif_at(First);
  } else if constexpr (R == 4) {
    const cplx sum = sum_at(First + H / 2), dif = times_i(dif_at(First + H / 2));
    out[0] = add(sum_at(First), sum), out[2] = sub(sum_at(First), sum);
    out[1] = add(dif_at(First), dif), out[3] = sub(dif_at(First), dif);
  } else {
    finish_dft<Size, 2 * Q, First, 2 * Stride>(x, out);
    finish_dft<Size, Q, First + Stride, 4 * Stride>(x, out + 2 * Q);
    finish_dft<Size, Q, First - Stride, 4 * Stride>(x, out + 3 * Q);
#pragma unroll
    for (int m = 0; m < Q; m++) {
      const int e = m * 128 / R;
      const cplx e0 = out[m], e1 = out[m + Q];
      cplx a = out[m + 2 * Q], b = out[m + 3 * Q];
      if (e != 0) a = shear(a, tangent(e)), b = shear(b, -tangent(e));
      const double c = e == 0 ? 1 : angles.cos[e];
      const cplx sum = add(a, b), dif = times_i(sub(a, b));
      out[m] = axpy(c, sum, e0), out[m + 2 * Q] = axpy(-c, sum, e0);
      out[m + Q] = axpy(c, dif, e1), out[m + 3 * Q] = axpy(-c, dif, e1);
    }
  }
}

// A whole DFT, in place.
template <int Size>
DEV void dft(cplx (&v)[Size]) {
  cplx x[Size];
#pragma unroll
  for (int j = 0; j < Size / 2; j++) x[j] = add(v[j], v[j + Size / 2]), x[j + Size / 2] = sub(v[j], v[j + Size / 2]);
  finish_dft(x, v);
}
