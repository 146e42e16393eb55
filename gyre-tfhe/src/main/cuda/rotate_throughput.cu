// Blind rotation for full batches on Hopper: 64 threads a ciphertext, four ciphertexts a multiprocessor.
//
// The transform is 4 x 16 x 16, with j = 256 m + 16 a + l and k = k1 + 4 k2 + 64 k3. A thread holds 16 points of both
// polynomials.
//   pass 1, over m: on a tensor core, times the matrix z^((256 m + 16 a) (4 k1 + 1)).  Thread (l, m), then (l, k1).
//   pass 2, over a: DFT to k2.                                                         Thread (l, k1).
//   pass 3, over l: twiddle by z^(l (4 k + 1)), DFT to k3.                             Thread (k2, k1).
// The inverse runs the passes backwards on the conjugate.
//
// Reads of the register file limit this kernel, not arithmetic. Pass 1 needs few, absorbs the twist, and runs beside
// the integer work and the conversions. The speed also rests on how ptxas schedules the loop, which uses every
// register: time it again after any edit.
// gyre-arch: 90
// gyre-no-spill: rotate_throughput
#include "accumulator.cuh"
#include "dft.cuh"
#include "ggsw_layout.cuh"

constexpr int kCiphertexts = 4, kThreads = 64 * kCiphertexts;
constexpr int kGroupThreads = kThreads / 2;  // a group is two ciphertexts in lock step, which share reads of the key
constexpr int kBaseLog = 23;

// The orders in which the unrolled loops run, a hexadecimal digit a turn. Any order is correct; these timed fastest.
constexpr uint64_t kDigitOrder = 0x0842ca6e195d3b7f, kStoreOrder = 0x80a291b3c4e6d5f7;
constexpr uint64_t kTwiddleOrder = 0x04261537, kKeyOrder = 0x01452637, kUntwiddleOrder = 0x4c6e082a5df7193b;
constexpr uint64_t kLoadOrder = 0x02138a9b4657cedf, kAddOrder = 0x5713d9fb4062c8ea;

template <int Turns = 16>
DEV int nth(uint64_t order, int turn) {
  return order >> 4 * (Turns - 1 - turn) & 15;
}

using Points = cplx[2][16];  // of the mask and of the body

// One coefficient of the mask and of the body (x), and the same N / 2 further on (y).
struct Pairs {
  uint2 x, y;
};

// Where 256 positions of the accumulator's negacyclic extension are, from the start of their row, and their signs.
struct __align__(16) Quarter {
  uint32_t x_offset, y_offset, x_sign, y_sign;
};

struct Shared {
  cplx key[kGgsw];
  // Between passes 2 and 3 a tile is [polynomial][k2][l][k1]. Between steps its first half has the accumulator, as
  // [a][l / 8][x or y][l % 8][m], so that a warp overwrites only what it alone read. The padding parts a group's banks.
  cplx tile[kCiphertexts][2 * kHalf + 4];
  cplx twiddle[15][64];    // [l - 1][k % 64], Sheared from l = 8 on
  cplx matrix[2][16][32];  // [direction][a][lane]
  Quarter quarter[17];
  uint64_t key_ready;
  unsigned key_released;  // follows key_ready, for bulk_copy_if_last
};
static_assert(sizeof(Shared) == 228896, "RotationKernel.java repeats this size");

DEV void fill_tables(Shared& sm, int thread) {
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const int l = 4 * i + thread / 64, k = thread % 64, e = l * (4 * k + 1);
    const Sheared s = sheared_root(e);
    if (l > 0) sm.twiddle[l - 1][k] = l < 8 ? root(e) : cplx{s.c, s.t};
  }
  // As a real matrix, a complex factor has a column for each part of the result. The inverse also conjugates that.
#pragma unroll
  for (int i = 0; i < 2; i++) {
    const int a = 8 * i + thread / 32, lane = thread % 32, in = lane % 4, out = lane / 8;
    const cplx f = root((256 * in + 16 * a) * (4 * out + 1)), b = root((256 * out + 16 * a) * (4 * in + 1));
    sm.matrix[0][a][lane] = lane & 4 ? cplx{f.y, f.x} : conjugate(f);
    sm.matrix[1][a][lane] = lane & 4 ? cplx{-b.y, -b.x} : conjugate(b);
  }
  // N / 2 positions on, (x, y) becomes (y, -x).
  const uint32_t m = thread % 4, turns = thread / 4;
  if (thread < 17)
    sm.quarter[thread] = {8 * m + 256 * (turns & 1), 8 * m + 256 * (~turns & 1), 1 - (turns & 2),
                          1 - ((turns + 1) & 2)};
}

// A value that ptxas has to keep in a register, since it cannot work it out again in the loop.
DEV uint32_t kept(uint32_t v) { return __shfl_sync(~0u, v, threadIdx.x); }

template <class T>
DEV T* kept(T* shared) {
  return static_cast<T*>(__cvta_shared_to_generic(kept(shared_address(shared))));
}

// One thread's part of a rotation. `positive` is any argument above zero, for schedule_fence.
class Rotation {
 public:
  DEV Rotation(Shared& sm, uint32_t thread, int positive)
      : sm_(sm),
        positive_(positive),
        place_(kept(thread / 64 << 16 | thread % 4 << 8 | thread / 4 % 16)),
        column_(kept(sm.tile[thread / 64] + thread % 64)),
        pairs_(kept(reinterpret_cast<uint2*>(sm.tile[thread / 64]) + thread % 64 + (thread & 32))),
        // In pass 3, neighbouring lanes have the same k of the group's two ciphertexts.
        row_(kept(sm.tile[thread / kGroupThreads * 2 + thread % 2] + thread / 8 % 16 * 64 + thread / 2 % 4)),
        key_(kept(sm.key + thread / 2 % 64)),
        matrix_(kept(sm.matrix[0][0] + thread % 32)) {}

  DEV int slot() const { return place_ >> 16; }
  DEV int group() const { return place_ >> 17; }
  DEV int position(int a) const { return place_ % kHalf + 16 * a; }
  DEV const Pairs& get(int a) const { return acc_[a]; }

  DEV void set(int a, Pairs p) {
    acc_[a] = p;
    pairs_[128 * a] = p.x, pairs_[128 * a + 32] = p.y;
  }

  // The groups pass a baton, and read their transposes in turn. That keeps them out of phase, so that one computes
  // while the other uses shared memory. Taking the baton is also a barrier for the group.
  DEV void take_baton() const { barrier_sync(1 + group(), kThreads); }
  DEV void give_baton() const { barrier_arrive(2 - group(), kThreads); }

  // ACC += GGSW x (X^shift ACC - ACC). The GGSW of step `index` is on its way. If `more`, `next` follows it.
  DEV void step(int index, int shift, const cplx* next, bool more) {
    Points x, y;
    decompose(shift, y);
    schedule_fence(positive_, 0);
    barrier_sync(3 + slot(), 64);  // the accumulator is read, so its tile is free
    pass_two(y);
    mbarrier_wait(&sm_.key_ready, index & 1);
    take_baton();
    twiddle(x);
    schedule_fence(positive_, 4);
    finish_dft(x[0], y[0]), finish_dft(x[1], y[1]);
    give_baton();
    multiply(y, x);
    release_key(next, more);
    finish_dft(x[0], y[0]), finish_dft(x[1], y[1]);
    untwiddle(y);
    take_baton();
    pass_two_back(y);
    schedule_fence(positive_, 1);
    accumulate(y);
  }

 private:
  DEV cplx twiddle_of(int l) const { return key_[sm_.twiddle[l - 1] - sm_.key]; }

  // The digits of X^shift ACC - ACC, through pass 1. A thread's sources lie in two quarters: early and late.
  DEV void decompose(int shift, Points& y) const {
    const uint32_t from = place_ - shift, low = from % 256;
    const Quarter early = sm_.quarter[from / 256 % 16], late = sm_.quarter[from / 256 % 16 + 1];
    const uint32_t row = shared_address(sm_.tile[slot()]) + 32 * (low + (low & ~7));
    uint32_t x0 = row + early.x_offset, x1 = row + late.x_offset - 16384;
    uint32_t y0 = row + early.y_offset, y1 = row + late.y_offset - 16384;
    asm("" : "+r"(x0), "+r"(y0), "+r"(x1), "+r"(y1));  // or the sums are formed again for every a
    barrier_sync(7 + group(), kGroupThreads);          // the accumulators are written
    auto digit = [](uint32_t source, uint32_t sign, uint32_t own) {
      return double(int32_t(source * sign + ((1u << (31 - kBaseLog)) - own)) >> (32 - kBaseLog));
    };
#pragma unroll
    for (int i = 0; i < 16; i++) {
      const int a = nth(kDigitOrder, i);
      const bool is_late = low >= 256 - 16 * a;
      const uint2 x = load_shared((is_late ? x1 : x0) + 1024 * a), v = load_shared((is_late ? y1 : y0) + 1024 * a);
      const uint32_t x_sign = is_late ? late.x_sign : early.x_sign, y_sign = is_late ? late.y_sign : early.y_sign;
      y[0][a] = {digit(x.x, x_sign, acc_[a].x.x), digit(v.x, y_sign, acc_[a].y.x)};
      y[1][a] = {digit(x.y, x_sign, acc_[a].x.y), digit(v.y, y_sign, acc_[a].y.y)};
      mma_f64(y[0][a], y[1][a], matrix_[32 * a]);
    }
  }

  DEV void pass_two(Points& y) const {
    dft(y[0]), dft(y[1]);
#pragma unroll
    for (int p = 0; p < 2; p++) {
#pragma unroll
      for (int i = 0; i < 16; i++) column_[kHalf * p + 64 * nth(kStoreOrder, i)] = y[p][nth(kStoreOrder, i)];
      if (p == 0) schedule_fence(positive_, 2);
    }
  }

  // Pass 3, up to the first stage of its DFT.
  DEV void twiddle(Points& x) const {
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const int l = nth<8>(kTwiddleOrder, i);
      const cplx high = twiddle_of(l + 8);  // (c, t)
#pragma unroll
      for (int p = 0; p < 2; p++) {
        const cplx a = row_[kHalf * p + 4 * l], b = row_[kHalf * p + 4 * (l + 8)];
        first_stage(x[p], l, l == 0 ? a : mul(a, twiddle_of(l)), shear(b, high.y), high.x);
      }
    }
  }

  // The conjugate of the product with the key, and the first stage of the DFT back.
  DEV void multiply(const Points& y, Points& x) const {
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const int k3 = nth<8>(kKeyOrder, i);
#pragma unroll
      for (int p = 0; p < 2; p++) {
        auto factor = [&](int k3, int input) { return key_[throughput_index(64 * k3, input, p)]; };
        const cplx high = factor(k3 + 8, 0);  // (c, t)
        const cplx a = mul_add(factor(k3, 1), y[1][k3], mul(factor(k3, 0), y[0][k3]));
        const cplx b = mul_add(factor(k3 + 8, 1), y[1][k3 + 8], shear(y[0][k3 + 8], high.y));
        first_stage(x[p], k3, conjugate(a), conjugate(b), high.x);
      }
    }
  }

  // The last warp to finish with a GGSW fetches the next. The count orders every warp's loads before that copy.
  // Waiting for the baton's barrier instead costs up to 5%.
  DEV void release_key(const cplx* next, bool more) const {
    constexpr int kLastWarp = kThreads / 32 - 1;
    const bool first_lane = (place_ & 0x307) == 0;
    __syncwarp();
    bulk_copy_if_last<kLastWarp, sizeof sm_.key>(first_lane && more, sm_.key, next, &sm_.key_ready);
    __syncwarp();
  }

  // No load moves up past a store, so this loop and accumulate() ask for their factors some turns ahead.
  DEV void untwiddle(const Points& y) const {
    constexpr int kAhead = 4;
    cplx factors[16];
#pragma unroll
    for (int i = -kAhead; i < 16; i++) {
      if (i + kAhead < 16) {
        const int l = nth(kUntwiddleOrder, i + kAhead);
        if (l > 0) factors[l] = twiddle_of(l);
      }
      if (i < 0) continue;
      const int l = nth(kUntwiddleOrder, i);
#pragma unroll
      for (int p = 0; p < 2; p++) {
        const cplx v = y[p][l], &w = factors[l];
        row_[kHalf * p + 4 * l] = l == 0 ? v : l < 8 ? mul(v, w) : scale(w.x, shear(v, w.y));
      }
    }
  }

  DEV void pass_two_back(Points& y) const {
#pragma unroll
    for (int p = 0; p < 2; p++)
#pragma unroll
      for (int i = 0; i < 16; i++) y[p][nth(kLoadOrder, i)] = column_[kHalf * p + 64 * nth(kLoadOrder, i)];
    give_baton();
    dft(y[0]), dft(y[1]);
  }

  // Pass 1 backwards, and the sum. Values stay far below 2^63, so one conversion both rounds and reduces.
  DEV void accumulate(Points& y) {
    constexpr int kAhead = 3, kBehind = 1;
    auto plus = [](uint2 v, double mask, double body) {
      return uint2{v.x + uint32_t(__double2ll_rn(mask)), v.y + uint32_t(__double2ll_rn(body))};
    };
    cplx matrices[16];
    __syncwarp();
#pragma unroll
    for (int i = -kAhead; i < 16 + kBehind; i++) {
      if (i + kAhead < 16) matrices[i + kAhead] = matrix_[32 * (16 + nth(kAddOrder, i + kAhead))];
      if (i >= 0 && i < 16) mma_f64(y[0][nth(kAddOrder, i)], y[1][nth(kAddOrder, i)], matrices[i]);
      if (i < kBehind) continue;
      const int a = nth(kAddOrder, i - kBehind);
      set(a, {plus(acc_[a].x, y[0][a].x, y[1][a].x), plus(acc_[a].y, y[0][a].y, y[1][a].y)});
    }
  }

  Shared& sm_;
  const int positive_;
  const uint32_t place_;  // the ciphertext's slot from bit 16 up; below that, the position 256 m + l
  cplx* const column_;
  uint2* const pairs_;
  cplx* const row_;
  const cplx *const key_, *const matrix_;
  Pairs acc_[16];
};

// A block takes four ciphertexts through a leg of `leg_steps` steps, an even number. Block 0 has the four numbered
// `first_four`, from `first_step` on. Blocks past the last four start again from four 0, a leg further. Between legs
// the accumulators rest in `saved`. Grid: at most count / 4.
extern "C" __global__ void __launch_bounds__(kThreads, 1)
    rotate_throughput(const int64_t* __restrict__ layer, int gates, int64_t first_item, int count,
                      const uint32_t* __restrict__ switched, int n, const cplx* __restrict__ key,
                      uint64_t* __restrict__ blocks, int first_four, int first_step, int leg_steps,
                      Pairs* __restrict__ saved) {
  Shared& sm = dynamic_shared<Shared>();
  const int fours = (count + kCiphertexts - 1) / kCiphertexts;
  int four = first_four + blockIdx.x;
  if (four >= fours) four -= fours, first_step += leg_steps;
  const int end_step = min(n, first_step + leg_steps);
  if (threadIdx.x == 0) {
    sm.key_released = 0;
    mbarrier_init(&sm.key_ready);
    bulk_copy(sm.key, key + size_t(first_step) * kGgsw, sizeof sm.key, &sm.key_ready);
  }
  fill_tables(sm, threadIdx.x);

  Rotation rotation(sm, threadIdx.x, count);
  auto ciphertext = [&] { return four * kCiphertexts + rotation.slot(); };
  auto resting = [&](int a) -> Pairs& { return saved[size_t(ciphertext()) * kHalf + 64 * a + threadIdx.x % 64]; };
  const int live = min(ciphertext(), count - 1);  // a slot past the end repeats the last ciphertext, and writes nothing
  uint32_t word_at = live * (n + 1) + first_step;
  if (first_step == 0) {
    const Item item(layer, gates, first_item + live);
    const int body_shift = switch_modulus(switched[word_at + n]);
#pragma unroll
    for (int a = 0; a < 16; a++) {
      const uint2 body = initial_pair(item.gate(), body_shift, rotation.position(a));
      rotation.set(a, {{0, body.x}, {0, body.y}});
    }
  } else {
#pragma unroll
    for (int a = 0; a < 16; a++) rotation.set(a, resting(a));
  }
  __syncthreads();

  if (rotation.group() == 1) rotation.give_baton();
  uint32_t word = switched[word_at];
#pragma unroll 1
  for (int step = first_step; step < end_step; step++) {
    const int shift = switch_modulus(word);
    word = switched[++word_at];
    rotation.step(step, shift, key + size_t(step + 1) * kGgsw, step + 1 < end_step);
  }
  if (rotation.group() == 0) rotation.take_baton();  // leaves no arrival pending

  if (end_step < n) {
#pragma unroll
    for (int a = 0; a < 16; a++) resting(a) = rotation.get(a);
    return;
  }
  uint2* const mask = reinterpret_cast<uint2*>(sm.tile[rotation.slot()]);
  uint2* const body = mask + kHalf;
  __syncthreads();
#pragma unroll
  for (int a = 0; a < 16; a++) {
    const Pairs p = rotation.get(a);
    mask[rotation.position(a)] = {p.x.x, p.y.x}, body[rotation.position(a)] = {p.x.y, p.y.y};
  }
  __syncthreads();
  if (ciphertext() < count)
    extract(Item(layer, gates, first_item + ciphertext()), mask, body, blocks, threadIdx.x % 64, 64);
}
