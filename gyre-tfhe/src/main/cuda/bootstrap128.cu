// The bootstrap modulo 2^128 through the identity table, for k = 2, N = 2048 and three levels of 24 bits.
//
// Inputs are n + 1 words of 32 bits, which plain rounding switches to the modulus 2N. The key is n GGSWs, each nine
// rows (level, then polynomial) of three spectra. Outputs are kN + 1 words of 128 bits. Every block has 256 threads.
//
// There are two forms. bootstrap128_fused gives a ciphertext one block, which keeps it in 160 KB of shared memory. The
// other four kernels keep it in global memory, need 32 KB, and take two launches for each key bit; they spread a
// ciphertext over nine blocks, which is quicker while the batch is too small to fill the card.
//
// gyre-no-spill: bootstrap128_fused
#include "fft128.cuh"

using namespace f128;

namespace {

constexpr int LOG_POINTS = 10;
constexpr int POINTS = 1 << LOG_POINTS;
constexpr int N = 2 * POINTS;
constexpr int THREADS = POINTS / 4;
constexpr int POLYNOMIALS = 3;
constexpr int LEVELS = 3;
constexpr int BASE_BITS = 24;
constexpr int ROWS = LEVELS * POLYNOMIALS;
constexpr int GLWE = POLYNOMIALS * N;
constexpr int OUTPUT = (POLYNOMIALS - 1) * N + 1;

__device__ int switch_modulus(uint32_t word) { return (word + (1u << 19)) >> 20; }

// Coefficient j of a times X^power.
__device__ __forceinline__ Torus rotated(const Torus* a, int j, int power) {
  Torus value = a[(j - power) & (N - 1)];
  return (j - power) & N ? -value : value;
}

// The accumulator starts as the table times X^-b. The table has boxes of 128, moved back by half a box.
__device__ void start(Torus* accumulator, uint32_t body) {
  for (int j = threadIdx.x; j < N; j += THREADS) {
    int source = j + switch_modulus(body);
    Torus entry = Torus((source + 64) >> 7 & 15) << 123;
    accumulator[j] = accumulator[N + j] = 0;
    accumulator[2 * N + j] = source & N ? -entry : entry;
  }
}

// The constant coefficient, as an LWE under the flattened GLWE key.
__device__ void extract(const Torus* accumulator, Torus* output) {
  for (int j = threadIdx.x; j < OUTPUT; j += THREADS) {
    output[j] = j % N == 0 ? accumulator[j] : -accumulator[j / N * N + N - j % N];
  }
}

// The digits of a thread's eight coefficients of a X^power - a. Adding half the base at every level lets each balanced
// digit be read from its own bits, with no carries.
//
// The FFT leaves the lowest 50 bits or so zero, so ties are common. Odd coefficients round them down: if all rounded
// up, the secret's two thousand ones would add the bias together.
struct Digits {
  uint32_t current[8];
  uint64_t higher[8];

  __device__ __forceinline__ Digits(const Torus* a, int power) {
    constexpr Torus OFFSET = Torus(0x800000800000) << 80 | Torus(0x800000) << 56 | Torus(1) << 55;
    for (int c = 0; c < 8; c++) {
      int j = threadIdx.x + c * THREADS;
      Torus word = rotated(a, j, power) - a[j] + (OFFSET - threadIdx.x % 2);
      current[c] = uint32_t(word >> 56);
      higher[c] = uint64_t(word >> 80);
    }
  }

  __device__ __forceinline__ void next_level() {
    for (int c = 0; c < 8; c++) {
      current[c] = uint32_t(higher[c]);
      higher[c] >>= BASE_BITS;
    }
  }

  __device__ __forceinline__ void fold(Points& x) const {
    for (int j = 0; j < 4; j++) x[j] = {digit(j), digit(j + 4)};
  }

  // Adding -0.0 changes no number, so the compiler drops those additions; adding 0.0 would have to stay.
  __device__ __forceinline__ Real digit(int c) const {
    return {double(int(current[c] & ((1 << BASE_BITS) - 1)) - (1 << (BASE_BITS - 1))), -0.0};
  }
};

__device__ __forceinline__ void accumulate(const Transform& fft, Points& x, Real* work, Torus* a) {
  fft.backward(x, work);
  for (int j = 0; j < 4; j++) {
    a[fft.place(j)] += to_torus(x[j].re, LOG_POINTS);
    a[fft.place(j) + POINTS] += to_torus(x[j].im, LOG_POINTS);
  }
}

// Starts a row of the key on its way to the second-level cache, one line of 128 bytes at a time.
__device__ __forceinline__ void prefetch(const Real* row) {
  constexpr int LINE = 128 / sizeof(Real);
  for (int i = 0; i < GLWE / (THREADS * LINE); i++) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(row + (threadIdx.x + i * THREADS) * LINE));
  }
}

}  // namespace

// One block a ciphertext. Dynamic shared memory holds the accumulator and two work areas, which transforms take in
// turn: the barriers of each then keep its predecessor's reads ahead of its successor's writes.
extern "C" __global__ void __launch_bounds__(THREADS, 1)
    bootstrap128_fused(const uint32_t* __restrict__ inputs, Torus* __restrict__ outputs, const Real* __restrict__ key,
                       const Real* __restrict__ twiddles, int n) {
  extern __shared__ Real shared[];
  Torus* accumulator = reinterpret_cast<Torus*>(shared + 2 * N);
  const Transform fft{LOG_POINTS, twiddles};
  const uint32_t* input = inputs + size_t(blockIdx.x) * (n + 1);
  int work = 0;

  start(accumulator, input[n]);
  __syncthreads();
  for (int step = 0; step < n; step++, key += ROWS * GLWE) {
    int power = switch_modulus(input[step]);
    Points sums[POLYNOMIALS] = {};
#pragma unroll 1
    for (int p = 0; p < POLYNOMIALS; p++) {
      Digits digits(accumulator + p * N, power);
#pragma unroll 1
      for (int level = 0; level < LEVELS; level++, digits.next_level()) {
        const Real* row = key + (level * POLYNOMIALS + p) * GLWE;
        prefetch(row);
        Points x;
        digits.fold(x);
        fft.forward(x, shared + (work ^= N));
#pragma unroll
        for (int column = 0; column < POLYNOMIALS; column++) {
          for (int j = 0; j < 4; j++) sums[column][j] = sums[column][j] + x[j] * fft.load(row + column * N, j);
        }
      }
    }
#pragma unroll 1
    for (int column = 0; column < POLYNOMIALS; column++) {
      accumulate(fft, sums[0], shared + (work ^= N), accumulator + column * N);
      // Registers cannot be indexed by a loop variable, so the sums move up instead.
      for (int j = 0; j < 4; j++) {
        sums[0][j] = sums[1][j];
        sums[1][j] = sums[2][j];
      }
    }
  }
  __syncthreads();
  extract(accumulator, outputs + size_t(blockIdx.x) * OUTPUT);
}

// One block a ciphertext.
extern "C" __global__ void __launch_bounds__(THREADS)
    bootstrap128_start(const uint32_t* inputs, Torus* accumulators, int n) {
  start(accumulators + size_t(blockIdx.x) * GLWE, inputs[size_t(blockIdx.x) * (n + 1) + n]);
}

// Nine blocks a ciphertext: each writes the spectrum of the digits that multiply one row.
extern "C" __global__ void __launch_bounds__(THREADS, 2)
    bootstrap128_decompose(const uint32_t* inputs, const Torus* accumulators, Real* spectra, const Real* key,
                           const Real* twiddles, int n, int step) {
  __shared__ Real work[N];
  const Transform fft{LOG_POINTS, twiddles};
  size_t ciphertext = blockIdx.x / ROWS;
  int row = blockIdx.x % ROWS;
  if (ciphertext == 0) prefetch(key + (size_t(step) * ROWS + row) * GLWE);
  Digits digits(accumulators + ciphertext * GLWE + row % POLYNOMIALS * N,
                switch_modulus(inputs[ciphertext * (n + 1) + step]));
  for (int level = 0; level < row / POLYNOMIALS; level++) digits.next_level();
  Points x;
  digits.fold(x);
  fft.forward(x, work);
  for (int j = 0; j < 4; j++) fft.store(spectra + size_t(blockIdx.x) * N, j, x[j]);
}

// Three blocks a ciphertext: each adds one column of the external product to the accumulator.
extern "C" __global__ void __launch_bounds__(THREADS, 2)
    bootstrap128_multiply(const Real* spectra, Torus* accumulators, const Real* key, const Real* twiddles, int step) {
  __shared__ Real work[N];
  const Transform fft{LOG_POINTS, twiddles};
  const Real* digits = spectra + size_t(blockIdx.x / POLYNOMIALS) * ROWS * N;
  const Real* column = key + size_t(step) * ROWS * GLWE + blockIdx.x % POLYNOMIALS * N;
  Points sum = {};
#pragma unroll 1
  for (int row = 0; row < ROWS; row++) {
    for (int j = 0; j < 4; j++) sum[j] = sum[j] + fft.load(digits + row * N, j) * fft.load(column + row * GLWE, j);
  }
  accumulate(fft, sum, work, accumulators + size_t(blockIdx.x) * N);
}

// One block a ciphertext.
extern "C" __global__ void __launch_bounds__(THREADS) bootstrap128_extract(const Torus* accumulators, Torus* outputs) {
  extract(accumulators + size_t(blockIdx.x) * GLWE, outputs + size_t(blockIdx.x) * OUTPUT);
}
