// Tensor contraction for any strides, and the permutation that brings a tensor into the form that cuBLAS takes.
// Every index and offset is 64-bit.
#include <cstdint>

namespace {

struct alignas(16) Complex {
  double re, im;
};

// One loop: its length, and its stride in A, B and C.
struct Axis {
  int64_t extent, stride[3];
};

enum Tensor { A, B, C };
enum Group { BATCH, M, N, K };

// The loops of group g are axes[start[g]] up to axes[start[g + 1]], outermost first. See CudaContraction.java.
struct Nest {
  int64_t size[4], start[5];
  Axis axes[32];

  __device__ int64_t offset(Group group, int64_t index, Tensor tensor) const {
    int first = start[group], end = start[group + 1];
    if (first == end) return 0;
    int64_t sum = 0;
    for (int i = end - 1; i > first; i--) {
      sum += index % axes[i].extent * axes[i].stride[tensor];
      index /= axes[i].extent;
    }
    return sum + index * axes[first].stride[tensor];
  }

  __device__ bool lies_along_k(Tensor tensor) const {
    return start[K] < start[K + 1] && axes[start[K + 1] - 1].stride[tensor] == 1;
  }
};

template <class T>
__device__ T multiply_add(T a, T b, T c) {
  return a * b + c;
}
__device__ Complex multiply_add(Complex a, Complex b, Complex c) {
  return {c.re + a.re * b.re - a.im * b.im, c.im + a.re * b.im + a.im * b.re};
}
__device__ Complex multiply_add(Complex a, double b, Complex c) { return {c.re + a.re * b, c.im + a.im * b}; }
__device__ Complex multiply_add(double a, Complex b, Complex c) { return multiply_add(b, a, c); }
__device__ Complex multiply_add(double a, double b, Complex c) { return {c.re + a * b, c.im}; }

template <class T>
__device__ bool is_zero(T x) {
  return x == 0;
}
__device__ bool is_zero(Complex x) { return x.re == 0 && x.im == 0; }

constexpr int SIDE = 16, THREADS = SIDE * SIDE, DEPTH = 16;

// One thread's share of TILE x DEPTH elements on their way to shared memory, zero past the edges. They wait in
// registers while the panel before them is multiplied. Neighbouring threads follow the unit stride.
template <int TILE, class T>
struct Share {
  static constexpr int PARTS = TILE * DEPTH / THREADS;
  const bool along_k;
  T values[PARTS];

  __device__ int line(int part) const {
    return along_k ? threadIdx.x / DEPTH + part * (THREADS / DEPTH) : threadIdx.x % TILE;
  }
  __device__ int step(int part) const {
    return along_k ? threadIdx.x % DEPTH : threadIdx.x / TILE + part * (THREADS / TILE);
  }

  __device__ void fetch(const T* source, const int64_t* lines, int line_count, const int64_t* steps, int step_count) {
#pragma unroll
    for (int p = 0; p < PARTS; p++) {
      values[p] = line(p) < line_count && step(p) < step_count ? source[lines[line(p)] + steps[step(p)]] : T{};
    }
  }

  __device__ void store(T (&panel)[DEPTH][TILE + 1]) const {
#pragma unroll
    for (int p = 0; p < PARTS; p++) panel[step(p)][line(p)] = values[p];
  }
};

__device__ int at_most(int64_t value, int bound) { return value < bound ? int(value) : bound; }

// A block takes square tiles of C in turn, and each thread holds R x R sums of one.
template <int R, class TA, class TB, class TC>
__device__ void contract(const Nest& nest, TC alpha, const TA* a, const TB* b, TC beta, TC* c) {
  constexpr int TILE = SIDE * R;
  __shared__ TA panel_a[DEPTH][TILE + 1];
  __shared__ TB panel_b[DEPTH][TILE + 1];
  __shared__ int64_t rows_a[TILE], columns_b[TILE], rows_c[TILE], columns_c[TILE], steps_a[THREADS], steps_b[THREADS];

  const int t = threadIdx.x, x = t % SIDE, y = t / SIDE;
  const int64_t down = (nest.size[M] + TILE - 1) / TILE, across = (nest.size[N] + TILE - 1) / TILE;
  Share<TILE, TA> share_a{nest.lies_along_k(A)};
  Share<TILE, TB> share_b{nest.lies_along_k(B)};
  for (int64_t tile = blockIdx.x; tile < nest.size[BATCH] * down * across; tile += gridDim.x) {
    const int64_t batch = tile / across / down, row = tile / across % down * TILE, column = tile % across * TILE;
    const int rows = at_most(nest.size[M] - row, TILE), columns = at_most(nest.size[N] - column, TILE);
    __syncthreads();
    if (t < rows) {
      rows_a[t] = nest.offset(BATCH, batch, A) + nest.offset(M, row + t, A);
      rows_c[t] = nest.offset(BATCH, batch, C) + nest.offset(M, row + t, C);
    }
    if (t < columns) {
      columns_b[t] = nest.offset(BATCH, batch, B) + nest.offset(N, column + t, B);
      columns_c[t] = nest.offset(N, column + t, C);
    }

    TC sums[R][R] = {};
    // Each round fetches the panels that start at `next`, and multiplies those before them.
    for (int64_t next = 0; next < nest.size[K] + DEPTH; next += DEPTH) {
      __syncthreads();
      if (next > 0) {
        share_a.store(panel_a);
        share_b.store(panel_b);
      }
      // Offsets along k cost divisions, so each thread works out one for the next THREADS steps.
      const int known = next & (THREADS - 1);
      if (known == 0 && next + t < nest.size[K]) {
        steps_a[t] = nest.offset(K, next + t, A);
        steps_b[t] = nest.offset(K, next + t, B);
      }
      __syncthreads();
      const int depth = at_most(nest.size[K] - next, DEPTH);
      share_a.fetch(a, rows_a, rows, steps_a + known, depth);
      share_b.fetch(b, columns_b, columns, steps_b + known, depth);
      if (next == 0) continue;
#pragma unroll 8
      for (int k = 0; k < DEPTH; k++) {
#pragma unroll
        for (int i = 0; i < R; i++) {
#pragma unroll
          for (int j = 0; j < R; j++) {
            sums[i][j] = multiply_add(panel_a[k][y + SIDE * i], panel_b[k][x + SIDE * j], sums[i][j]);
          }
        }
      }
    }

#pragma unroll
    for (int i = 0; i < R; i++) {
#pragma unroll
      for (int j = 0; j < R; j++) {
        if (y + SIDE * i < rows && x + SIDE * j < columns) {
          TC& element = c[rows_c[y + SIDE * i] + columns_c[x + SIDE * j]];
          element = multiply_add(alpha, sums[i][j], is_zero(beta) ? TC{} : multiply_add(beta, element, TC{}));
        }
      }
    }
  }
}

// Copies along the batch loops, from the strides of A to those of B.
template <class From, class To>
__device__ void permute(const Nest& nest, const From* from, To* to) {
  const int64_t step = int64_t(gridDim.x) * blockDim.x;
  for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < nest.size[BATCH]; i += step) {
    to[nest.offset(BATCH, i, B)] = To{from[nest.offset(BATCH, i, A)]};
  }
}

}  // namespace

#define CONTRACT(name, R, TA, TB, TC)                                                               \
  extern "C" __global__ void __launch_bounds__(THREADS, sizeof(TC) > 8 ? 1 : 2)                     \
      name(const __grid_constant__ Nest nest, TC alpha, const TA* a, const TB* b, TC beta, TC* c) { \
    contract<R>(nest, alpha, a, b, beta, c);                                                        \
  }

#define PERMUTE(name, From, To)                                                                  \
  extern "C" __global__ void name(const __grid_constant__ Nest nest, const From* from, To* to) { \
    permute(nest, from, to);                                                                     \
  }

CONTRACT(contract_f32_f32_f32, 8, float, float, float)
CONTRACT(contract_f64_f64_f64, 4, double, double, double)
CONTRACT(contract_i64_i64_i64, 4, uint64_t, uint64_t, uint64_t)
CONTRACT(contract_c128_c128_c128, 4, Complex, Complex, Complex)
CONTRACT(contract_c128_f64_c128, 4, Complex, double, Complex)
CONTRACT(contract_f64_c128_c128, 4, double, Complex, Complex)
CONTRACT(contract_f64_f64_c128, 4, double, double, Complex)

PERMUTE(permute_f32_f32, float, float)
PERMUTE(permute_f64_f64, double, double)
PERMUTE(permute_f64_c128, double, Complex)
PERMUTE(permute_c128_c128, Complex, Complex)
