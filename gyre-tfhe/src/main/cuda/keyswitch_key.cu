// Expanded rows of a keyswitch key to the byte planes that keyswitch.cu multiplies by.
#include "keyswitch_layout.cuh"

// `rows` starts at the first row of run `first_run`. Grid: (tiles of 8 output words, runs), and a warp a level.
extern "C" __global__ void keyswitch_key(const uint64_t* __restrict__ rows, int first_run, int levels, int n,
                                         uint4* __restrict__ key) {
  const int lane = threadIdx.x % 32, level = threadIdx.x / 32, word = 8 * blockIdx.x + lane / 4;
  uint32_t planes[4][2] = {};
#pragma unroll
  for (int e = 0; e < 8; e++) {
    const size_t row = size_t(32 * blockIdx.y + lane % 4 + 4 * e) * levels + level;
    const uint32_t top = word <= n ? top_half(rows[row * (n + 1) + word]) : 0;
#pragma unroll
    for (int p = 0; p < 4; p++) planes[p][e / 4] |= (top >> 8 * p & 255) << 8 * (e % 4);
  }
  key += key_index(blockIdx.x, (first_run + blockIdx.y) * levels + level, levels) + lane;
  key[0] = {planes[0][0], planes[0][1], planes[1][0], planes[1][1]};
  key[32] = {planes[2][0], planes[2][1], planes[3][0], planes[3][1]};
}
