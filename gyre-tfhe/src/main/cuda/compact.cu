// Blocks made with a public key, to whole ciphertexts: each is a shared mask polynomial times a power of X, then its
// body.
#include <stdint.h>

constexpr int kDimension = 2048;
constexpr int kThreads = 256;

// Grid: one thread block a ciphertext.
extern "C" __global__ void __launch_bounds__(kThreads)
    compact(int first_turn, const uint64_t* __restrict__ masks, const uint64_t* __restrict__ bodies,
            uint64_t* __restrict__ blocks) {
  const int64_t index = blockIdx.x, place = first_turn + index;
  const int turn = place % kDimension;
  const uint64_t* const mask = masks + (place - turn);
  uint64_t* const out = blocks + index * (kDimension + 1);
  for (int j = threadIdx.x; j < kDimension; j += kThreads)
    out[j] = j >= turn ? mask[j - turn] : -mask[kDimension + j - turn];
  if (threadIdx.x == 0) out[kDimension] = bodies[index];
}
