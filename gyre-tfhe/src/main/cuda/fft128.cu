// Double-double transforms of a batch of polynomials, for N = 256 to 4096: one block of N/8 threads a polynomial.
//
// Points pass between threads through 16N bytes of dynamic shared memory or, if `scratch` is not null, through that
// many bytes of it for each polynomial of the batch.
#include "fft128.cuh"

using namespace f128;

namespace {

constexpr int MAX_THREADS = 512;

// Polynomials, spectra and scratch all have N entries for each member of the batch.
template <typename T>
__device__ T* own(T* batch, const Transform& fft) {
  return batch + size_t(blockIdx.x) * 2 * fft.points();
}

__device__ Real* work_area(Real* scratch, const Transform& fft) {
  extern __shared__ Real shared[];
  return scratch ? own(scratch, fft) : shared;
}

__device__ Real widen(int64_t x) { return from_integer(x); }

__device__ Real widen(Torus x) { return from_torus(x); }

template <typename Coefficient>
__device__ void forward(const Coefficient* polynomials, Real* spectra, Real* scratch, const Transform& fft) {
  const Coefficient* a = own(polynomials, fft);
  Points x;
  for (int j = 0; j < 4; j++) x[j] = {widen(a[fft.place(j)]), widen(a[fft.place(j) + fft.points()])};
  fft.forward(x, work_area(scratch, fft));
  for (int j = 0; j < 4; j++) fft.store(own(spectra, fft), j, {normalised(x[j].re), normalised(x[j].im)});
}

}  // namespace

extern "C" __global__ void __launch_bounds__(MAX_THREADS)
    fft128_forward_integers(const int64_t* polynomials, Real* spectra, Real* scratch, const Real* twiddles,
                            int log_points) {
  forward(polynomials, spectra, scratch, {log_points, twiddles});
}

extern "C" __global__ void __launch_bounds__(MAX_THREADS)
    fft128_forward_torus(const Torus* polynomials, Real* spectra, Real* scratch, const Real* twiddles, int log_points) {
  forward(polynomials, spectra, scratch, {log_points, twiddles});
}

extern "C" __global__ void __launch_bounds__(MAX_THREADS)
    fft128_backward_torus(const Real* spectra, Torus* polynomials, Real* scratch, const Real* twiddles,
                          int log_points) {
  const Transform fft{log_points, twiddles};
  Points x;
  for (int j = 0; j < 4; j++) x[j] = fft.load(own(spectra, fft), j);
  fft.backward(x, work_area(scratch, fft));
  Torus* a = own(polynomials, fft);
  for (int j = 0; j < 4; j++) {
    a[fft.place(j)] = to_torus(x[j].re, log_points);
    a[fft.place(j) + fft.points()] = to_torus(x[j].im, log_points);
  }
}

extern "C" __global__ void __launch_bounds__(MAX_THREADS)
    fft128_multiply(const Real* factors, Real* spectra, int log_points) {
  const Transform fft{log_points, nullptr};
  Real* product = own(spectra, fft);
  for (int j = 0; j < 4; j++) fft.store(product, j, fft.load(product, j) * fft.load(own(factors, fft), j));
}
