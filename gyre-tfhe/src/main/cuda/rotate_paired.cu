// Blind rotation of a few ciphertexts on Hopper, each by a cluster of two blocks: one has the mask and one the body.
// Alone on its multiprocessor, a block does half of the latency kernel's work. Grid: two blocks a ciphertext.
//
// The transform is that of spread_passes.cuh, with 8 points a thread in every pass. So lanes t and t + 16 share a DFT
// of pass 1. Each takes half of its first stage, and after a shuffle one goes on to the even k1 and the other to the
// odd. The odd ones come out times a unit that the way back undoes.
//
// The blocks meet once a step: a thread sends its 8 points of the spectrum to the same thread of the other block.
// gyre-arch: 90
// gyre-no-spill: rotate_paired rotate_paired_bundled
#include <cooperative_groups.h>

#include "rotation.cuh"
#include "spread_passes.cuh"

class PairedTeam {
 public:
  // Even and odd steps have an inbox each. A warp sends a step's points only after the other block's warp has sent
  // those of the step before, and so has read the inbox of the step before that.
  struct Shared {
    cplx tile[kHalf];
    cplx inbox[2][8][kSpreadThreads];
    uint2 pairs[kHalf];
    uint64_t arrived[2][kSpreadThreads / 32];
  };

  static constexpr int kPairs = 8;
  const int polynomial = blockIdx.x % 2, odd = threadIdx.x / 16 % 2;
  const int first = threadIdx.x / 32 * 16 + threadIdx.x % 16 + 256 * odd;

  DEV PairedTeam(const cplx* ggsws, int steps)
      : first_(64 * (4 * odd + 1), 8 * odd),
        second_(8 * (4 * (thread_ / 8) + 1)),
        third_(4 * spread_frequency(0, thread_) + 1),
        next_(ggsws + spread_index(0, thread_, 0, polynomial)),
        steps_(steps) {
    if (thread_ < 8) mbarrier_init(sm_.arrived[0] + thread_);
    cooperative_groups::this_cluster().sync();
  }

  DEV static int ciphertext() { return blockIdx.x / 2; }
  DEV static int offset(int a) { return 64 * (a % 4) + 512 * (a / 4); }
  DEV uint2* shared() const { return sm_.pairs; }
  DEV static void await_polynomial() { __syncthreads(); }

  template <class Digits, class Take>
  DEV void multiply(Digits digits, Take take) {
    cplx* const own = sm_.tile + tile_slot(odd, first % 64 / 8, first % 8);
    const double c = odd ? -angles.cos[16] : angles.cos[16];
    cplx v[8];
#pragma unroll
    for (int a = 0; a < 4; a++) first_stage(v, a, digits(a), shear(digits(a + 4), 1), c);
    trade(v);
    first_.forward(v);
#pragma unroll
    for (int m = 0; m < 8; m++) own[128 * m] = v[m];
    __syncthreads();

    second_pass(v);
    product(v);
    second_pass_back(v);
    __syncthreads();

#pragma unroll
    for (int m = 0; m < 8; m++) v[m] = own[128 * m];
    first_.backward(v);
    trade(v);
#pragma unroll
    for (int a = 0; a < 4; a++) {
      take(a, round_conjugate(add(v[a], v[a + 4])));
      take(a + 4, round_conjugate(scale(c, shear(sub(v[a], v[a + 4]), 1))));
    }
  }

  DEV void finish(const Item& item, uint64_t* blocks) const {
    const auto cluster = cooperative_groups::this_cluster();
    cluster.sync();
    if (polynomial == 0)
      extract(item, sm_.pairs, cluster.map_shared_rank(sm_.pairs, 1), blocks, thread_, kSpreadThreads);
    cluster.sync();
  }

 private:
  DEV cplx& in_column(int i) const { return sm_.tile[tile_slot(thread_ / 8, i, thread_ % 8)]; }
  DEV cplx& in_row(int i) const { return sm_.tile[tile_slot(thread_ / 8, thread_ % 8, i)]; }

  DEV static void trade(cplx (&v)[8]) {
#pragma unroll
    for (int a = 4; a < 8; a++) v[a] = {__shfl_xor_sync(~0u, v[a].x, 16), __shfl_xor_sync(~0u, v[a].y, 16)};
  }

  // Asks for the key's factors of this block's own spectrum (0) or of the other's (1), a pass before their use.
  DEV void fetch(int whose) {
#pragma unroll
    for (int k3 = 0; k3 < 8; k3++) factors_[whose][k3] = load_once(next_ + spread_index(k3, 0, polynomial ^ whose, 0));
  }

  DEV void second_pass(cplx (&v)[8]) {
#pragma unroll
    for (int i = 0; i < 8; i++) v[i] = in_column(i);
    fetch(0);
    second_.forward(v);
#pragma unroll
    for (int i = 0; i < 8; i++) in_column(i) = v[i];
    __syncwarp();
  }

  // Pass 3, the product with the key, and pass 3 backwards.
  DEV void product(cplx (&v)[8]) {
    auto& inbox = sm_.inbox[step_ % 2];
    uint64_t* const arrived = sm_.arrived[step_ % 2] + thread_ / 32;
    if (thread_ % 32 == 0) mbarrier_expect(arrived, 32 * sizeof v);
#pragma unroll
    for (int i = 0; i < 8; i++) v[i] = in_row(i);
    fetch(1);
    third_.forward(v);
#pragma unroll
    for (int k3 = 0; k3 < 8; k3++) send(v[k3], inbox[k3] + thread_, arrived, polynomial ^ 1);
#pragma unroll
    for (int k3 = 0; k3 < 8; k3++) v[k3] = mul(v[k3], factors_[0][k3]);
    const int parity = step_++ / 2 % 2;
    next_ += kGgsw;
    if (thread_ == 0 && step_ + 1 < steps_) bulk_prefetch(next_ + kGgsw, 2 * kHalf * sizeof(cplx));
    await_sent(arrived, parity);
#pragma unroll
    for (int k3 = 0; k3 < 8; k3++) v[k3] = conjugate(mul_add(inbox[k3][thread_], factors_[1][k3], v[k3]));
    third_.backward(v);
#pragma unroll
    for (int i = 0; i < 8; i++) in_row(i) = v[i];
    __syncwarp();
  }

  DEV void second_pass_back(cplx (&v)[8]) const {
#pragma unroll
    for (int i = 0; i < 8; i++) v[i] = in_column(i);
    second_.backward(v);
#pragma unroll
    for (int i = 0; i < 8; i++) in_column(i) = v[i];
  }

  Shared& sm_ = dynamic_shared<Shared>();
  const int thread_ = threadIdx.x;
  const Twiddles first_, second_, third_;
  const cplx* next_;
  cplx factors_[2][8];
  const int steps_;
  uint32_t step_ = 0;
};
static_assert(sizeof(PairedTeam::Shared) == 57408, "RotationKernel.java repeats this size");

extern "C" __global__ void __cluster_dims__(2) __launch_bounds__(kSpreadThreads, 1)
    rotate_paired(const int64_t* __restrict__ layer, int gates, int64_t first_item,
                  const uint32_t* __restrict__ switched, int n, const cplx* __restrict__ key, int base_log,
                  uint64_t* __restrict__ blocks) {
  rotate_classical<PairedTeam>(layer, gates, first_item, switched, n, key, base_log, blocks);
}

extern "C" __global__ void __cluster_dims__(2) __launch_bounds__(kSpreadThreads, 1)
    rotate_paired_bundled(const int64_t* __restrict__ layer, int gates, int64_t first_item,
                          const uint32_t* __restrict__ switched, int n, const cplx* __restrict__ bundles, int base_log,
                          uint64_t* __restrict__ blocks, int first_step, int steps, uint2* __restrict__ saved) {
  rotate_bundled<PairedTeam>(layer, gates, first_item, switched, n, bundles, base_log, blocks, first_step, steps,
                             saved);
}
