// The multi-bit key's GGSW for one ciphertext and one group of four mask words: the bundle sum_u X^(e_u) GGSW_u.
//
// Bundles do not depend on the accumulator, so the whole card makes them ahead of the rotation, which is then a quarter
// as long as a classical one. A thread keeps its part of the 16 GGSWs in registers and goes through the ciphertexts.
#include "circle.cuh"
#include "ggsw_layout.cuh"

constexpr int kThreads = 128, kPatterns = 16;
constexpr int kTile = 64;  // ciphertexts whose exponents are in shared memory at a time

// Writes bundles[ciphertext][step - first_step]. Grid: (16, steps).
extern "C" __global__ void __launch_bounds__(kThreads, 2)
    bundle(const uint32_t* __restrict__ switched, int count, int n, const cplx* __restrict__ key, int first_step,
           cplx* __restrict__ bundles) {
  __shared__ __align__(16) uint32_t exponents[kTile][kPatterns];
  const int k3 = threadIdx.x % 8, owner = blockIdx.x % 8 * 16 + threadIdx.x / 8, output = blockIdx.x / 8;
  const int step = first_step + blockIdx.y, place = spread_index(k3, owner, 0, output);
  const uint32_t point = 4 * spread_frequency(k3, owner) + 1;

  cplx ggsw[kPatterns][2];
#pragma unroll
  for (int u = 0; u < kPatterns; u++)
#pragma unroll
    for (int input = 0; input < 2; input++)
      ggsw[u][input] = __ldcs(key + (size_t(step) * kPatterns + u) * kGgsw + place + input * kHalf);

  cplx* out = bundles + size_t(blockIdx.y) * kGgsw + place;
  for (int first = 0; first < count; first += kTile) {
    const int tile = min(kTile, count - first);
    __syncthreads();
    // Pattern u selects words by its bits, the first word by the highest. They are added first, and rounded once.
    for (int i = threadIdx.x; i < tile * kPatterns; i += kThreads) {
      const uint32_t* const words = switched + size_t(first + i / kPatterns) * (n + 1) + 4 * step;
      uint32_t sum = 0;
#pragma unroll
      for (int bit = 0; bit < 4; bit++) sum += i & (8 >> bit) ? words[bit] : 0;
      exponents[i / kPatterns][i % kPatterns] = switch_modulus(sum);
    }
    __syncthreads();
    auto look_up = [&](int ct, int u) { return power_of_z(exponents[ct][u] * point); };
    cplx monomial[kPatterns];
#pragma unroll
    for (int u = 1; u < kPatterns; u++) monomial[u] = look_up(0, u);
#pragma unroll 1
    for (int ct = 0; ct < tile; ct++, out += size_t(gridDim.y) * kGgsw) {
      cplx sum[2] = {ggsw[0][0], ggsw[0][1]};
#pragma unroll
      for (int u = 1; u < kPatterns; u++) {
        sum[0] = mul_add(monomial[u], ggsw[u][0], sum[0]), sum[1] = mul_add(monomial[u], ggsw[u][1], sum[1]);
        monomial[u] = look_up(min(ct + 1, tile - 1), u);  // a whole turn of the loop ahead of its use
      }
      __stcg(out, sum[0]), __stcg(out + kHalf, sum[1]);
    }
  }
}
