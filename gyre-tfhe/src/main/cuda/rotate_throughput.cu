// Blind rotation for full batches on Hopper: one warp a polynomial, four ciphertexts a multiprocessor.
//
// Its speed rests on how ptxas schedules the loop, which uses every register. Time it again after any edit.
// gyre-arch: 90
// gyre-no-spill: rotate_throughput
#include "accumulator.cuh"
#include "dft.cuh"

constexpr int kBaseLog = 23;  // as an argument it costs a tenth of the speed
constexpr int kCiphertexts = 4, kThreads = 64 * kCiphertexts;
constexpr int kGroupThreads = kThreads / 2;      // a group is two ciphertexts in lock step, which share key reads
constexpr int kRow = 33, kTile = 32 * kRow + 2;  // padded against bank conflicts

// The transform is 32 x 32, with j = j2 + 32 j1 and k = k1 + 32 k2. Its twiddle for r and s is z^(4 r s + r + s).
// That is symmetric, so the inverse is the forward code run on the conjugate; the spare factors z^k1 cancel.
struct Shared {
  cplx key[kGgsw];
  cplx tile[2 * kCiphertexts][kTile];  // one a polynomial: serves the rotation and both transposes
  cplx low_twiddle[16][32];
  Sheared high_twiddle[16][32];
  uint16_t shift[kCiphertexts][kMaxDimension + 2];  // the inputs, switched to modulus 2N
  uint64_t key_ready;
  unsigned key_released;
};
static_assert(sizeof(Shared) == 225568, "RotationKernel.java repeats this size");

// Grid: count / 4.
extern "C" __global__ void __launch_bounds__(kThreads, 1)
    rotate_throughput(const int64_t* __restrict__ layer, int gates, int64_t first_item, int count,
                      const uint32_t* __restrict__ switched, int n, const cplx* __restrict__ key, int,
                      uint64_t* __restrict__ blocks) {
  Shared& sm = dynamic_shared<Shared>();
  const Gadget gadget(kBaseLog);

  // The shuffles stop ptxas from re-reading threadIdx in the loop, and tell it that warp is uniform.
  const int tid = __shfl_sync(~0u, threadIdx.x, threadIdx.x), warp = __shfl_sync(~0u, tid >> 5, 0);
  // On the coefficient side a warp owns a polynomial, and j2 is the lane.
  const int lane = tid & 31, slot = warp >> 1, ct = blockIdx.x * kCiphertexts + slot;
  auto pairs_of = [&](int polynomial) { return reinterpret_cast<uint2*>(sm.tile[polynomial]); };
  uint2* const pairs = pairs_of(warp) + lane;
  // On the frequency side four neighbouring lanes hold the same k1 of all the group's polynomials.
  const int group = warp / 4, member = tid % kGroupThreads, k1 = member / 4;
  cplx* const frequency_tile = sm.tile[4 * group + 2 * (member & 1) + (member >> 1 & 1)];

  if (tid == 0) {
    sm.key_released = 0;
    mbarrier_init(&sm.key_ready);
    bulk_copy(sm.key, key, sizeof sm.key, &sm.key_ready);
  }
  for (int r = warp; r < 16; r += 2 * kCiphertexts) {
    sm.low_twiddle[r][lane] = root(4 * r * lane + r + lane);
    sm.high_twiddle[r][lane] = sheared_root(4 * (r + 16) * lane + r + 16 + lane);
  }
  {
    const int live = min(ct, count - 1);  // a slot past the end repeats the last ciphertext, and writes nothing
    const uint32_t* const words = switched + size_t(live) * (n + 1);
    for (int i = tid & 63; i <= n; i += 64) sm.shift[slot][i] = switch_modulus(words[i]);
    const Item item(layer, gates, first_item + live);
    const int body_shift = switch_modulus(words[n]);
#pragma unroll 4
    for (int j = 0; j < kHalf; j += 32)
      pairs[j] = warp & 1 ? initial_pair(item.gate(), body_shift, lane + j) : uint2{0, 0};
  }
  __syncthreads();

  uint2 acc[32];      // pairs lane + 32 j1
  cplx x[32], y[32];  // into and out of the transform
#pragma unroll
  for (int j = 0; j < 32; j++) acc[j] = pairs[32 * j], y[j] = {0, 0};

  // The two groups pass a baton and read their transposes in turn. That keeps them out of phase, so that one computes
  // while the other uses shared memory. Taking the baton is also a group barrier.
  auto take_baton = [&] { barrier_sync(3 + group, kThreads); };
  auto give_baton = [&] { barrier_arrive(4 - group, kThreads); };
  if (group == 1) give_baton();

  // Untwists the external product and adds it.
  auto accumulate = [&] {
    __syncwarp();
#pragma unroll
    for (int j = 0; j < 32; j++) {
      const uint2 product = round_conjugate(twist(y[j], j));
      acc[j].x += product.x, acc[j].y += product.y;
      pairs[32 * j] = acc[j];
    }
    __syncwarp();
  };

  auto decompose = [&](int a) {
    const RotatedDifference difference(pairs, lane, a);
    auto digits = [&](int j) { return gadget.digits(difference.at(32 * j, acc[j])); };
#pragma unroll
    for (int j = 0; j < 16; j++) twisted_first_stage(x, j, digits(j), digits(j + 16));
    __syncwarp();
  };

  // The 1024-point transform from x to y: DFT, transpose, twiddles, DFT.
  auto transform = [&](bool inverse) {
    cplx* const to = inverse ? frequency_tile + k1 : sm.tile[warp] + lane;
    const cplx* const from = inverse ? sm.tile[warp] + kRow * lane : frequency_tile + kRow * k1;
    const int column = inverse ? lane : k1;
    // A quarter of the outputs at a time, so that the stores overlap the arithmetic. The compiler keeps of each
    // finish_dft only what that quarter still needs.
#pragma unroll
    for (int part = 0; part < 4; part++) {
      finish_dft(x, y);
#pragma unroll
      for (int j = __brev(part) >> 30; j < 32; j += 4) to[kRow * j] = y[j];
      if (part < 3) schedule_fence(count, part);
    }
    take_baton();
#pragma unroll
    for (int i = 0; i < 16; i++) {
      const int j = __brev(i) >> 28;  // in the order the DFT wants them
      const cplx low = sm.low_twiddle[j][column];
      const Sheared high = sm.high_twiddle[j][column];
      first_stage(x, j, mul(from[j], low), shear(from[j + 16], high.t), high.c);
    }
    give_baton();
    finish_dft(x, y);
  };

  // The conjugate of the product with the key. The last group to finish fetches the next step's key.
  auto multiply = [&](int step) {
    const cplx* const k = sm.key + member / 2;
    auto other = [&](cplx v) { return cplx{__shfl_xor_sync(~0u, v.x, 2), __shfl_xor_sync(~0u, v.y, 2)}; };
    mbarrier_wait(&sm.key_ready, step & 1);
#pragma unroll
    for (int j = 0; j < 16; j++) {
      const cplx high = k[128 * (j + 16)];  // (c, t)
      const cplx a = mul_add(other(y[j]), k[128 * j + 64], mul(y[j], k[128 * j]));
      const cplx b = mul_add(other(y[j + 16]), k[128 * (j + 16) + 64], shear(y[j + 16], high.y));
      first_stage(x, j, conjugate(a), conjugate(b), high.x);
    }
    barrier_sync(1 + group, kGroupThreads);  // also frees the tiles for the inverse transpose
    if (member == 0 && step + 1 < n && atomicInc(&sm.key_released, 1) == 1)
      bulk_copy(sm.key, key + size_t(step + 1) * kGgsw, sizeof sm.key, &sm.key_ready);
    __syncwarp();
  };

  // Both directions run through one copy of the transform, to spare the instruction cache.
#pragma unroll 1
  for (int half = 0;; half++) {
    if (half & 1) {
      multiply(half / 2);
    } else {
      const int a = sm.shift[slot][half / 2];
      accumulate();
      if (half == 2 * n) break;
      decompose(a);
    }
    transform(half & 1);
  }
  if (group == 0) take_baton();  // leaves no arrival pending
  __syncthreads();
  if (ct < count)
    extract(Item(layer, gates, first_item + ct), pairs_of(2 * slot), pairs_of(2 * slot + 1), blocks, tid & 63, 64);
}
