// Gates that store their sum. The sums of gates that bootstrap are formed in keyswitch.cu, and never stored.
#include "layer.cuh"

constexpr int kThreads = 256;

// Grid: one block an item.
extern "C" __global__ void __launch_bounds__(kThreads)
    linear(const int64_t* __restrict__ layer, int gates, int64_t first_item, uint64_t* blocks) {
  const Item item(layer, gates, first_item + blockIdx.x);
  uint64_t mask[kN / kThreads];
  item.combine(blocks, threadIdx.x, kThreads, mask);
  const uint64_t body = threadIdx.x == 0 ? item.body(blocks) : 0;
  item.each_output(blocks, [&](uint64_t* out, int) {
#pragma unroll
    for (int e = 0; e < kN / kThreads; e++) out[threadIdx.x + e * kThreads] = mask[e];
    if (threadIdx.x == 0) out[kN] = body;
  });
}
