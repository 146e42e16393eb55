// Kernels for the runtime's tests. TestKernels.java has a host twin of each.
#include <cstdint>

static __device__ int64_t thread_index() { return blockIdx.x * int64_t(blockDim.x) + threadIdx.x; }

extern "C" __global__ void add(int64_t* target, const int64_t* source, int64_t count) {
  if (int64_t i = thread_index(); i < count) target[i] += source[i];
}

extern "C" __global__ void add_constant(int64_t* target, int64_t value, int64_t count) {
  if (int64_t i = thread_index(); i < count) target[i] += value;
}

extern "C" __global__ void less(int32_t* result, const int64_t* value, int64_t bound) { *result = *value < bound; }

// Waits, then writes: the write is still to come when the host has long moved on.
extern "C" __global__ void slow_fill(uint8_t* target, uint8_t value, int64_t count, int32_t milliseconds) {
  for (int i = 0; i < milliseconds; i++) __nanosleep(1000000);
  for (int64_t i = threadIdx.x; i < count; i += blockDim.x) target[i] = value;
}

struct Affine {
  int64_t factor, offset;
};

// Reverses one block's worth of words through dynamic shared memory, and maps each.
extern "C" __global__ void reverse(int64_t* words, int32_t count, Affine map) {
  extern __shared__ int64_t staged[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) staged[i] = words[i];
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) words[i] = staged[count - 1 - i] * map.factor + map.offset;
}

extern "C" __global__ void write_at(int64_t* target, int64_t index) { target[index] = 1; }
