// The spread rotation on Hopper, where the copy engine brings each GGSW into shared memory ahead of its use.
// Grid: one block a ciphertext; two fit a multiprocessor.
// gyre-arch: 90
// gyre-no-spill: rotate_latency rotate_latency_bundled
#include "spread_team.cuh"

class BulkFeed {
 public:
  struct Shared {
    cplx ggsw[kGgsw];
    uint64_t ready;
  };

  // A block-wide barrier must come between this and the first await().
  DEV BulkFeed(Shared& sm, const cplx* first, int steps) : sm_(sm), first_(first), steps_(steps) {
    if (threadIdx.x == 0) mbarrier_init(&sm.ready);
    fetch();
  }

  DEV const cplx* await() const {
    mbarrier_wait(&sm_.ready, step_ & 1);
    return sm_.ggsw;
  }

  DEV void release() {
    step_++;
    fetch();
  }

 private:
  // The copy and the prefetch come from different warps, so that neither warp lags far.
  DEV void fetch() const {
    const cplx* const next = first_ + size_t(step_) * kGgsw;
    if (threadIdx.x == 0 && step_ < steps_) bulk_copy(sm_.ggsw, next, sizeof sm_.ggsw, &sm_.ready);
    if (threadIdx.x == 64 && step_ + 1 < steps_) bulk_prefetch(next + kGgsw, sizeof sm_.ggsw);
    __syncwarp();
  }

  Shared& sm_;
  const cplx* first_;
  int steps_, step_ = 0;
};
static_assert(sizeof(SpreadTeam<BulkFeed>::Shared) == 114704, "RotationKernel.java repeats this size");

extern "C" __global__ void __launch_bounds__(kSpreadThreads, 2)
    rotate_latency(const int64_t* __restrict__ layer, int gates, int64_t first_item,
                   const uint32_t* __restrict__ switched, int n, const cplx* __restrict__ key, int base_log,
                   uint64_t* __restrict__ blocks) {
  rotate_classical<SpreadTeam<BulkFeed>>(layer, gates, first_item, switched, n, key, base_log, blocks);
}

extern "C" __global__ void __launch_bounds__(kSpreadThreads, 2)
    rotate_latency_bundled(const int64_t* __restrict__ layer, int gates, int64_t first_item,
                           const uint32_t* __restrict__ switched, int n, const cplx* __restrict__ bundles, int base_log,
                           uint64_t* __restrict__ blocks, int first_step, int steps, uint2* __restrict__ saved) {
  rotate_bundled<SpreadTeam<BulkFeed>>(layer, gates, first_item, switched, n, bundles, base_log, blocks, first_step,
                                       steps, saved);
}
