// Powers of z = exp(i pi / N), from a table that the compiler works out.
#pragma once

#include <cfloat>

#include "complex.cuh"

static_assert(LDBL_MANT_DIG >= 64, "the tables need a long double that is wider than a double");

// sin(pi e / N), for 0 <= e <= N / 2.
constexpr long double exact_sine(int e) {
  const long double x = 3.14159265358979323846264338327950288L * e / kN;
  long double sum = 1;
  for (int k = 26; k > 0; k -= 2) sum = 1 - sum * x * x / (k * (k + 1));
  return x * sum;
}

// A number as the sum of two doubles, the second far smaller.
struct __align__(16) Split {
  double high, low;
};

struct QuarterWave {
  Split sine[kHalf + 1] = {};
  constexpr QuarterWave() {
    for (int e = 0; e <= kHalf; e++) {
      const long double s = e == kHalf ? 1 : exact_sine(e);
      sine[e] = {double(s), double(s - double(s))};
    }
  }
};
__device__ const QuarterWave quarter_wave;

DEV Split sine(int e) {
  const int r = e & (kN - 1);
  const Split s = quarter_wave.sine[r > kHalf ? kN - r : r];
  return e & kN ? Split{-s.high, -s.low} : s;
}

DEV Split cosine(int e) { return sine(e + kHalf); }

// a / b, rounded once.
DEV double quotient(Split a, double b) {
  const double q = a.high / b;
  return q + (fma(-q, b, a.high) + a.low) / b;
}

DEV cplx root(int e) { return {cosine(e).high, sine(e).high}; }

// The same; z^e must not be i or -i.
DEV Sheared sheared_root(int e) { return {cosine(e).high, quotient(sine(e), cosine(e).high)}; }
