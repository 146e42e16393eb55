// Complex arithmetic. A unit factor is often written c (1 + i t): the shear by t costs two FMAs, and c rides on the
// next addition.
#pragma once

#include "shape.cuh"

using cplx = double2;

// The number c (1 + i t).
struct __align__(16) Sheared {
  double c, t;
};

DEV cplx add(cplx a, cplx b) { return {a.x + b.x, a.y + b.y}; }
DEV cplx sub(cplx a, cplx b) { return {a.x - b.x, a.y - b.y}; }
DEV cplx negate(cplx a) { return {-a.x, -a.y}; }
DEV cplx conjugate(cplx a) { return {a.x, -a.y}; }
DEV cplx times_i(cplx a) { return {-a.y, a.x}; }
DEV cplx scale(double c, cplx a) { return {c * a.x, c * a.y}; }
DEV cplx shear(cplx b, double t) { return {fma(-t, b.y, b.x), fma(t, b.x, b.y)}; }        // b (1 + i t)
DEV cplx axpy(double c, cplx b, cplx a) { return {fma(c, b.x, a.x), fma(c, b.y, a.y)}; }  // a + c b
DEV cplx mul(cplx a, cplx b) { return {fma(-a.y, b.y, a.x * b.x), fma(a.x, b.y, a.y * b.x)}; }
DEV cplx mul_add(cplx a, cplx b, cplx c) {
  return {fma(-a.y, b.y, fma(a.x, b.x, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y))};
}
