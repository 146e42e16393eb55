// Where the values of a transformed GGSW lie. A polynomial is folded to the 1024 complex numbers p[j] + i p[j + 1024],
// and frequency k is its value at z^(4 k + 1). Keys are scaled by 2^-32 / 1024, so that a product comes back in units
// of the accumulator. Each kernel has the order in which its own transform leaves the frequencies.
#pragma once

#include "shape.cuh"

// For rotate_throughput.cu: [k / 64][output][input][k % 64]. For k >= 512 the factor of input 0 is Sheared, and that of
// input 1 is divided by its c.
DEV int throughput_index(int k, int input, int output) { return k / 64 * 256 + output * 128 + input * 64 + k % 64; }

// For spread_passes.cuh, with k = k1 + 16 k2 + 128 k3: [output][input][k3][thread 8 k1 + k2].
DEV int spread_frequency(int k3, int thread) { return thread / 8 + 16 * (thread % 8) + 128 * k3; }
DEV int spread_index(int k3, int thread, int input, int output) {
  return (2 * output + input) * kHalf + 128 * k3 + thread;
}
