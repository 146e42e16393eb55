// Expanded GGSWs of a bootstrap key to the Fourier domain. The transform runs in double-double arithmetic, so that each
// stored value is rounded once: errors in the key would add to the noise of every bootstrap.
#include "double_double.cuh"
#include "ggsw_layout.cuh"
#include "roots.cuh"

constexpr int kThreads = kHalf / 2;

DEV Split scaled(f128::Real v) {
  const f128::Real r = f128::normalised(v);
  return {r.hi * 0x1p-42, r.lo * 0x1p-42};
}

// Leaves frequency k of the polynomial at values[k, its bits reversed]. Each stage splits every factor X^(2 m) - z^(2
// e) of X^1024 - i in two, by z^e and -z^e.
DEV void transform(const uint64_t* polynomial, f128::Complex* values) {
  __syncthreads();
  for (int j = threadIdx.x; j < kHalf; j += kThreads)
    values[j] = {f128::from_integer(polynomial[j]), f128::from_integer(polynomial[j + kHalf])};
  for (int stage = 0; stage < 10; stage++) {
    __syncthreads();
    const int m = kThreads >> stage, factor = threadIdx.x / m, j = threadIdx.x + factor * m;
    const int e = m * (4 * int(uint64_t(__brev(factor)) >> (32 - stage)) + 1);
    const Split c = cosine(e), s = sine(e);
    const f128::Complex a = values[j], b = values[j + m] * f128::Complex{{c.high, c.low}, {s.high, s.low}};
    values[j] = a + b, values[j + m] = a - b;
  }
  __syncthreads();
}

// Writes the order of spread_passes.cuh and, unless it is null, that of rotate_throughput.cu.
// Grid: (GGSWs, 2 outputs).
extern "C" __global__ void __launch_bounds__(kThreads, 2)
    bootstrap_key(const uint64_t* __restrict__ ggsws, cplx* __restrict__ spread, cplx* __restrict__ throughput) {
  __shared__ f128::Complex values[kHalf];
  const int output = blockIdx.y;
  const size_t first = size_t(blockIdx.x) * kGgsw;
  double divisor[2] = {1, 1};
  for (int input = 0; input < 2; input++) {
    transform(ggsws + (size_t(blockIdx.x) * 4 + 2 * input + output) * kN, values);
#pragma unroll
    for (int h = 0; h < 2; h++) {
      const int thread = threadIdx.x % 128, k3 = threadIdx.x / 128 + 4 * h, k = spread_frequency(k3, thread);
      const f128::Complex v = values[__brev(k) >> 22];
      const Split re = scaled(v.re), im = scaled(v.im);
      spread[first + spread_index(k3, thread, input, output)] = {re.high, im.high};
      if (throughput == nullptr) continue;
      // For c (1 + i t), a real part of zero is replaced by one too small to matter.
      const bool sheared = h == 1 && input == 0;
      if (sheared) divisor[h] = fabs(re.high) < 0x1p-200 ? 0x1p-200 : re.high;
      throughput[first + throughput_index(k, input, output)] = {sheared ? divisor[h] : quotient(re, divisor[h]),
                                                                quotient(im, divisor[h])};
    }
  }
}
