// The negacyclic FFT in double-double arithmetic, as one block of threads computes it.
//
// A real polynomial modulo X^N + 1 is folded into M = N/2 complex points, a[j] + i a[j + M], a polynomial modulo
// X^M - i. Each pass splits every factor X^L - r into four, X^(L/4) - i^c w with w^4 = r, so there is no separate twist
// and no bit reversal. If log M is odd, the first pass splits in two.
//
// A block has M/4 threads. Thread t holds four points: t + j M/4 of a polynomial, and 4t + j of a spectrum. Memory has
// them at t + j M/4 in both cases, all real parts and then all imaginary parts.
#pragma once

#include "double_double.cuh"

namespace f128 {

using Points = Complex[4];

struct Transform {
  int log_points;
  // Six planes of M/2 entries: the real and imaginary parts of w, w^2 and w^3. Of a pass over f factors, factor b has
  // entry f + b.
  const Real* __restrict__ twiddles;

  __device__ int points() const { return 1 << log_points; }

  __device__ int place(int j) const { return threadIdx.x + j * (points() / 4); }

  // Multiplies by M. `work` has 2M entries, which no thread of the block may still be reading.
  __device__ __forceinline__ void backward(Points& x, Real* work) const {
    int log_span = 0;
#pragma unroll
    do {
      int next = min(log_span + 2, log_points - 2);
      join_four(x, log_span);
      exchange(x, work, log_span, next);
      log_span += 2;
    } while (log_span < log_points - 2);
    if (log_points % 2 == 0) return join_four(x, log_points - 2);
    Complex w = conjugate(twiddle(1, 1));
    for (int j = 0; j < 2; j++) {
      Complex sum = x[j] + x[j + 2];
      x[j + 2] = (x[j] - x[j + 2]) * w;
      x[j] = sum;
    }
  }

  // `work` is as for backward.
  __device__ __forceinline__ void forward(Points& x, Real* work) const {
    if (log_points % 2 == 0) {
      split_four(x, log_points - 2);
    } else {
      Complex w = twiddle(1, 1);
      for (int j = 0; j < 2; j++) {
        Complex turned = x[j + 2] * w;
        x[j + 2] = x[j] - turned;
        x[j] = x[j] + turned;
      }
    }
#pragma unroll
    for (int log_span = (log_points - 3) & ~1; log_span >= 0; log_span -= 2) {
      exchange(x, work, min(log_span + 2, log_points - 2), log_span);
      split_four(x, log_span);
    }
  }

  // Reads past the first-level cache, which is better spent on the twiddles.
  __device__ __forceinline__ Complex load(const Real* spectrum, int j) const {
    const double2* parts = reinterpret_cast<const double2*>(spectrum) + place(j);
    double2 re = __ldcg(parts), im = __ldcg(parts + points());
    return {{re.x, re.y}, {im.x, im.y}};
  }

  __device__ __forceinline__ void store(Real* spectrum, int j, Complex value) const {
    spectrum[place(j)] = value.re;
    spectrum[place(j) + points()] = value.im;
  }

 private:
  // threadIdx.x, but opaque to the optimiser, which would otherwise keep every pass's addresses in registers and spill.
  static __device__ __forceinline__ unsigned thread() {
    unsigned t;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(t));
    return t;
  }

  __device__ __forceinline__ Complex twiddle(int entry, int power) const {
    const Real* plane = twiddles + (power - 1) * points() + entry;
    return {plane[0], plane[points() / 2]};
  }

  // In a pass of span s a thread's points lie s apart, and s neighbouring threads share a factor.
  __device__ __forceinline__ int factor(int log_span) const { return (points() / 4 + thread()) >> log_span; }

  __device__ __forceinline__ void split_four(Points& x, int log_span) const {
    int entry = factor(log_span);
    Complex x1 = x[1] * twiddle(entry, 1), x2 = x[2] * twiddle(entry, 2), x3 = x[3] * twiddle(entry, 3);
    Complex even_sum = x[0] + x2, even_difference = x[0] - x2, odd_sum = x1 + x3, odd_difference = times_i(x1 - x3);
    x[0] = even_sum + odd_sum;
    x[1] = even_difference + odd_difference;
    x[2] = even_sum - odd_sum;
    x[3] = even_difference - odd_difference;
  }

  __device__ __forceinline__ void join_four(Points& x, int log_span) const {
    int entry = factor(log_span);
    Complex even_sum = x[0] + x[2], odd_sum = x[0] - x[2];
    Complex even_difference = x[1] + x[3], odd_difference = times_i(x[3] - x[1]);
    x[0] = even_sum + even_difference;
    x[1] = (odd_sum + odd_difference) * conjugate(twiddle(entry, 1));
    x[2] = (even_sum - even_difference) * conjugate(twiddle(entry, 2));
    x[3] = (odd_sum - odd_difference) * conjugate(twiddle(entry, 3));
  }

  // Mixing bits 3 and 4 into the lower ones keeps eight neighbouring threads on distinct banks at spans 1 and 4.
  static __device__ __forceinline__ unsigned mixed(unsigned point) {
    return point ^ (point >> 3 & 1) ^ (point >> 4 & 1) * 6;
  }

  // Where point j of this thread lies in `work`. Mixing is linear, so the thread's part is computed once for all j, and
  // the other once for the warp.
  static __device__ __forceinline__ unsigned slot(unsigned t, int log_span, unsigned j) {
    return mixed(t + 3 * (t >> log_span << log_span)) ^ mixed(j << log_span);
  }

  // A thread writes only the slots that it read last, so one barrier is enough; up to span 32 no point leaves its warp.
  __device__ __forceinline__ void exchange(Points& x, Real* work, int from, int to) const {
    unsigned t = thread();
    for (int j = 0; j < 4; j++) {
      work[slot(t, from, j)] = x[j].re;
      work[slot(t, from, j) + points()] = x[j].im;
    }
    if (max(from, to) > 5) {
      __syncthreads();
    } else {
      __syncwarp();
    }
    for (int j = 0; j < 4; j++) x[j] = {work[slot(t, to, j)], work[slot(t, to, j) + points()]};
  }
};

}  // namespace f128
