// The packing keyswitch: up to 256 blocks become one GLWE ciphertext (k = 4, N = 256), of which only the top 32 bits of
// each word are computed. The constants are those of dev.gyre.tfhe.pack.Pack.
//
// Block h is keyswitched and multiplied by X^h. Summed over h, each key row is multiplied by the polynomial whose
// coefficient h is block h's digit for that row. A thread block takes one pack and a slice of the key's rows, and does
// those negacyclic products directly; a thread owns 8 neighbouring coefficients of one of the 5 polynomials.
#include <stdint.h>

namespace {

constexpr int N = 256;
constexpr int POLYNOMIALS = 5;
constexpr int INPUT_DIMENSION = 2048;
constexpr int BASE_LOG = 4;
constexpr int LEVELS = 3;
constexpr int SHIFT = 2;

constexpr int RUN = 8;  // Coefficients a thread.
constexpr int THREADS = POLYNOMIALS * N / RUN;
constexpr int SLICE = 8;  // Mask words a thread block.

// The digits of Decomposition.decompose, least significant first.
__device__ void decompose(uint64_t word, int (&digits)[LEVELS]) {
  constexpr int BITS = BASE_LOG * LEVELS;
  constexpr int HALF = 1 << (BASE_LOG - 1);
  const int roundedUp = (word >> (63 - BITS)) & 1;
  int rest = (int(word >> (64 - BITS)) + roundedUp) & ((1 << BITS) - 1);
  rest -= int(rest + roundedUp > (1 << (BITS - 1))) << BITS;
  for (int level = 0; level < LEVELS; level++) {
    const int digit = rest & (2 * HALF - 1);
    rest >>= BASE_LOG;
    const int carry = digit + ((rest >> (BASE_LOG - 1)) & 1) > HALF;
    digits[level] = digit - (carry << BASE_LOG);
    rest += carry;
  }
}

__device__ void loadRun(const uint32_t* from, uint32_t* to) {
  for (int i = 0; i < RUN; i += 4) {
    const uint4 four = *reinterpret_cast<const uint4*>(from + i);
    to[i] = four.x;
    to[i + 1] = four.y;
    to[i + 2] = four.z;
    to[i + 3] = four.w;
  }
}

// Subtracts digits times row from this thread's coefficients. row[t] is the key polynomial's coefficient t, extended
// negacyclically down to t = -N, and starts at the thread's first coefficient.
__device__ void subtractProduct(const uint32_t* digits, int count, const uint32_t* row, uint32_t (&sum)[RUN]) {
  uint32_t window[2 * RUN];
  loadRun(row, window);
#pragma unroll 2
  for (int h = 0; h < count; h += RUN) {
    for (int r = 0; r < RUN; r++) window[RUN + r] = window[r];
    loadRun(row - h - RUN, window);
    uint32_t digit[RUN];
    loadRun(digits + h, digit);
    for (int s = 0; s < RUN; s++) {
      for (int r = 0; r < RUN; r++) sum[r] -= digit[s] * window[RUN + r - s];
    }
  }
}

}  // namespace

// Grid: (packs, INPUT_DIMENSION / SLICE), of THREADS threads. Adds to `glwes`, which must start as zeros.
extern "C" __global__ void __launch_bounds__(THREADS)
    pack(const uint64_t* __restrict__ blocks, int64_t blockCount, const uint32_t* __restrict__ key, uint32_t* glwes) {
  __shared__ alignas(16) uint32_t digits[SLICE * LEVELS][N];
  __shared__ alignas(16) uint32_t row[POLYNOMIALS][2 * N];

  const int64_t firstBlock = int64_t(blockIdx.x) * N;
  const int count = int(min(blockCount - firstBlock, int64_t(N)));
  const int firstWord = blockIdx.y * SLICE;
  blocks += firstBlock * (INPUT_DIMENSION + 1);
  key += firstWord * LEVELS * POLYNOMIALS * N;
  glwes += int64_t(blockIdx.x) * POLYNOMIALS * N;

  for (int i = threadIdx.x; i < SLICE * N; i += THREADS) {
    const int h = i / SLICE, word = i % SLICE;
    int digit[LEVELS];
    decompose(h < count ? blocks[h * (INPUT_DIMENSION + 1) + firstWord + word] << SHIFT : 0, digit);
    for (int level = 0; level < LEVELS; level++) digits[word * LEVELS + level][h] = digit[level];
  }

  const int polynomial = threadIdx.x * RUN / N, first = threadIdx.x * RUN % N;
  uint32_t sum[RUN] = {};
  for (int r = 0; r < SLICE * LEVELS; r++) {
    __syncthreads();
    for (int i = threadIdx.x; i < POLYNOMIALS * N; i += THREADS) {
      const uint32_t word = key[r * POLYNOMIALS * N + i];
      row[i / N][i % N] = -word;
      row[i / N][N + i % N] = word;
    }
    __syncthreads();
    subtractProduct(digits[r], count, &row[polynomial][N + first], sum);
  }

  const bool addsBodies = blockIdx.y == 0 && polynomial == POLYNOMIALS - 1;
  for (int r = 0; r < RUN; r++) {
    if (addsBodies && first + r < count) {
      const uint64_t body = blocks[(first + r) * (INPUT_DIMENSION + 1) + INPUT_DIMENSION] << SHIFT;
      sum[r] += uint32_t((body + (1ull << 31)) >> 32);
    }
    atomicAdd(&glwes[polynomial * N + first + r], sum[r]);
  }
}

// Rounds each word of the expanded key to its top half, as PackingKey.topHalves does.
extern "C" __global__ void pack_key(const uint64_t* __restrict__ words, int64_t count, uint32_t* __restrict__ halves) {
  const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) halves[i] = (words[i] + (uint64_t(1) << 31)) >> 32;
}
