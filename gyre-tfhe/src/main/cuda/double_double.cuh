// Real and complex numbers of about 106 bits, each real the unevaluated sum of two doubles.
//
// Results are not renormalised: the low part simply collects the rounding errors of the high part. Over one transform
// it stays within a few units in the last place of a typical value, which is all that a product needs, since the
// errors of an FFT are measured against the size of the whole spectrum.
#pragma once

#include <cstdint>

namespace f128 {

using Torus = unsigned __int128;  // x stands for x / 2^128, modulo 1

struct alignas(16) Real {
  double hi, lo;
};

struct Complex {
  Real re, im;
};

// a + b, with the exact rounding error in the low part. Knuth's six additions are quicker than Dekker's three, which
// need the operands in order: on Hopper a comparison or a selection takes as long to issue as an addition.
__device__ __forceinline__ Real exact_sum(double a, double b) {
  double sum = a + b, from_b = sum - a, from_a = sum - from_b;
  return {sum, (a - from_a) + (b - from_b)};
}

__device__ __forceinline__ Real normalised(Real a) { return exact_sum(a.hi, a.lo); }

__device__ __forceinline__ Real operator-(Real a) { return {-a.hi, -a.lo}; }

__device__ __forceinline__ Real operator+(Real a, Real b) {
  Real sum = exact_sum(a.hi, b.hi);
  return {sum.hi, sum.lo + (a.lo + b.lo)};
}

// a b + c d. As in exact_sum, the rounded sum is exactly from_ab + from_cd; taking each from its unrounded product
// gives the errors of product and sum at once. __dmul_rn keeps the compiler from fusing a product into the sum.
__device__ __forceinline__ Real sum_of_products(Real a, Real b, Real c, Real d) {
  double ab = __dmul_rn(a.hi, b.hi);
  double sum = ab + __dmul_rn(c.hi, d.hi), from_cd = sum - ab, from_ab = sum - from_cd;
  double error = fma(a.hi, b.hi, -from_ab) + fma(c.hi, d.hi, -from_cd);
  return {sum, fma(a.lo, b.hi, fma(c.lo, d.hi, fma(a.hi, b.lo, fma(c.hi, d.lo, error))))};
}

__device__ __forceinline__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }

__device__ __forceinline__ Complex operator-(Complex a, Complex b) { return {a.re + -b.re, a.im + -b.im}; }

__device__ __forceinline__ Complex operator*(Complex a, Complex b) {
  return {sum_of_products(a.re, b.re, -a.im, b.im), sum_of_products(a.re, b.im, a.im, b.re)};
}

__device__ __forceinline__ Complex conjugate(Complex a) { return {a.re, -a.im}; }

__device__ __forceinline__ Complex times_i(Complex a) { return {-a.im, a.re}; }

__device__ __forceinline__ Real from_integer(int64_t x) {
  return exact_sum(double(x >> 32) * 0x1p32, double(uint32_t(x)));
}

// The representative in [-1/2, 1/2), from three pieces that doubles hold exactly.
__device__ __forceinline__ Real from_torus(Torus x) {
  constexpr uint64_t PIECE = (1ull << 43) - 1;
  Real top = exact_sum(double(int64_t(x >> 64) >> 22) * 0x1p-42, double(uint64_t(x >> 43) & PIECE) * 0x1p-85);
  return exact_sum(top.hi, top.lo + double(uint64_t(x) & PIECE) * 0x1p-128);
}

// x / 2^scale modulo 1, rounded to a multiple of 2^-128.
__device__ __forceinline__ Torus to_torus(double x, int scale) {
  int64_t bits = __double_as_longlong(x);
  int64_t magnitude = (bits & ((1ll << 52) - 1)) | 1ll << 52;
  int64_t mantissa = bits < 0 ? -magnitude : magnitude;
  int shift = int(bits >> 52 & 0x7ff) - 1075 + 128 - scale;
  if (shift < 0) return Torus(__int128(((mantissa >> min(-shift - 1, 63)) + 1) >> 1));
  return shift < 128 ? Torus(__int128(mantissa)) << shift : 0;
}

// Once normalised, at most one of the two parts is rounded.
__device__ __forceinline__ Torus to_torus(Real x, int scale) {
  Real y = normalised(x);
  return to_torus(y.hi, scale) + to_torus(y.lo, scale);
}

}  // namespace f128
