// Powers of z = exp(i pi / N) by one load each, for multiplying a spectrum by a monomial.
#pragma once

#include "roots.cuh"

// z^e for every e < 2N, as [e % 512][e / 512]. Frequencies that differ only in k3 then find the values of a monomial
// in one cache line.
struct Circle {
  cplx power[2 * kN] = {};
  constexpr Circle() {
    const QuarterWave wave;
    for (int e = 0; e < kHalf; e++) {
      cplx v{wave.sine[kHalf - e].high, wave.sine[e].high};
      for (int turn = 0; turn < 4; turn++, v = cplx{-v.y, v.x}) power[e % 512 * 8 + e / 512 + 2 * turn] = v;
    }
  }
};
__device__ const Circle circle;

DEV cplx power_of_z(uint32_t e) { return circle.power[e % 512 * 8 + e / 512 % 8]; }
