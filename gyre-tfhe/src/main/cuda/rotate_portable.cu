// The spread rotation for any card from sm_80 on: 48 KB of shared memory, and the key read straight from global memory.
// Grid: one block a ciphertext; two fit a multiprocessor, and hide each other's waits for the key.
#include "spread_team.cuh"

class DirectFeed {
 public:
  struct Shared {};

  DEV DirectFeed(Shared&, const cplx* first, int) : next_(first) {}
  DEV const cplx* await() const { return next_; }
  DEV void release() { next_ += kGgsw; }

 private:
  const cplx* next_;
};
static_assert(sizeof(SpreadTeam<DirectFeed>::Shared) == 49168, "RotationKernel.java repeats this size");

extern "C" __global__ void __launch_bounds__(kSpreadThreads, 2)
    rotate_portable(const int64_t* __restrict__ layer, int gates, int64_t first_item,
                    const uint32_t* __restrict__ switched, int n, const cplx* __restrict__ key, int base_log,
                    uint64_t* __restrict__ blocks) {
  rotate_classical<SpreadTeam<DirectFeed>>(layer, gates, first_item, switched, n, key, base_log, blocks);
}

extern "C" __global__ void __launch_bounds__(kSpreadThreads, 2)
    rotate_portable_bundled(const int64_t* __restrict__ layer, int gates, int64_t first_item,
                            const uint32_t* __restrict__ switched, int n, const cplx* __restrict__ bundles,
                            int base_log, uint64_t* __restrict__ blocks, int first_step, int steps,
                            uint2* __restrict__ saved) {
  rotate_bundled<SpreadTeam<DirectFeed>>(layer, gates, first_item, switched, n, bundles, base_log, blocks, first_step,
                                         steps, saved);
}
