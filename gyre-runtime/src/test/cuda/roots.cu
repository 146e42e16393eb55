// The kernel of the example in docs/runtime.md: one step of Heron's method for each square root.
#include <cstdint>

extern "C" __global__ void improve(double* roots, const double* squares, int32_t* moved, int64_t count) {
  int64_t i = blockIdx.x * int64_t(blockDim.x) + threadIdx.x;
  if (i >= count) return;
  double next = (roots[i] + squares[i] / roots[i]) / 2;
  if (fabs(next - roots[i]) > 1e-12 * next) atomicOr(moved, 1);
  roots[i] = next;
}
