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

// a + b, with the exact rounding error in the low part.
__device__ __forceinline__ Real exact_sum(double a, double b) {
  double sum = a + b;
  // Dekker's form needs the operand of larger exponent first. Comparing the upper words as floats finds it outside the
  // FP64 pipe, which then does three additions in place of Knuth's six.
  bool ordered = fabsf(__int_as_float(__double2hiint(a))) >= fabsf(__int_as_float(__double2hiint(b)));
  double large = ordered ? a : b, small = ordered ? b : a;
  return {sum, small - (sum - large)};
}

__device__ __forceinline__ Real normalised(Real a) { return exact_sum(a.hi, a.lo); }

__device__ __forceinline__ Real operator-(Real a) { return {-a.hi, -a.lo}; }

__device__ __forceinline__ Real operator+(Real a, Real b) {
  Real sum = exact_sum(a.hi, b.hi);
  return {sum.hi, sum.lo + (a.lo + b.lo)};
}

// __dmul_rn keeps the compiler from fusing the product into a later sum, whose error term would then be wrong.
__device__ __forceinline__ Real operator*(Real a, Real b) {
  double product = __dmul_rn(a.hi, b.hi);
  return {product, fma(a.lo, b.hi, fma(a.hi, b.lo, fma(a.hi, b.hi, -product)))};
}

__device__ __forceinline__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }

__device__ __forceinline__ Complex operator-(Complex a, Complex b) { return {a.re + -b.re, a.im + -b.im}; }

__device__ __forceinline__ Complex operator*(Complex a, Complex b) {
  return {a.re * b.re + -(a.im * b.im), a.re * b.im + a.im * b.re};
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
