// The scan's expansion: from a plane, which holds a bit of 2,048 rows, to one leaf a row, by a tree of splits.
//
// A node is the spectra of a ciphertext's mask and body. The nodes of one depth are [subtree][leaf of the program], so
// that the first rows of a block are a prefix, and a row's leaves lie together.
//
// A split reads fifteen times its node's size in keys, and the second-level cache limits it. So a block of threads
// takes two nodes, keeps their digits' spectra in shared memory, and reads each key value once for both.
#include "scan_transform.cuh"

using Node = Spectrum[2];

// Grid: one block.
extern "C" __global__ void __launch_bounds__(kSpreadThreads) scan_twiddles(cplx* twiddles) {
  const int thread = threadIdx.x;
  Twiddles(point_at(64 * (thread / 8) + thread % 8)).save(twiddles + thread, kSpreadThreads);
  if (thread < 16) Twiddles(8 * (4 * thread + 1)).save(twiddles + kSecondTwiddles + thread, 16);
}

// Adds up each leaf's planes, and divides by N, since every split multiplies by its number of children. Leaf i has
// the summands from recipe[i] to recipe[i + 1], each a plane, its raise and its sign. The roots are those of
// the picked stripes or, if `planes_a_stripe` is 0, of the first. Grid: one block a root.
extern "C" __global__ void __launch_bounds__(kSpreadThreads)
    scan_roots(const int64_t* __restrict__ planes, const int32_t* __restrict__ picks, int planes_a_stripe,
               const int32_t* __restrict__ recipe, int leaves, const cplx* twiddles, Node* __restrict__ roots) {
  __shared__ Spectrum tiles[2];
  const int thread = threadIdx.x, half = thread / 64;
  const ScanTransform transform(twiddles, thread);
  uint64_t sums[32] = {};
  const int leaf = blockIdx.x % leaves;
  if (planes_a_stripe > 0) planes += int64_t(picks[blockIdx.x / leaves]) * planes_a_stripe * 2 * kN;
  for (int at = recipe[leaf]; at < recipe[leaf + 1]; at += 3) {
    const int64_t* const words = planes + (2 * int64_t(recipe[at]) + half) * kN + thread % 64;
    const uint64_t factor = uint64_t(int64_t(recipe[at + 2])) << recipe[at + 1];
#pragma unroll
    for (int i = 0; i < 32; i++) sums[i] += factor * words[64 * i];
  }
  transform.start_forward(tiles[half], [&](int a) {
    return scale(0x1p-64 / kN, {double(int64_t(sums[a])), double(int64_t(sums[a + 16]))});
  });
  __syncthreads();
  cplx v[2][8];
  transform.finish_forward(tiles, v);
#pragma unroll
  for (int i = 0; i < 16; i++) roots[blockIdx.x][i / 8][transform.place(i % 8)] = v[i / 8][i % 8];
}

constexpr int kSplitThreads = 2 * kSpreadThreads;

// One depth of the tree. CudaSplits.java writes it.
struct Stage {
  int nodes, leaves;
  int stride;        // a node's rows are at the multiples of this coefficient
  int turn;          // 2N / (stride Radix)
  int bits, levels;  // of the keyswitch
  int round_levels;  // how many levels fit in shared memory at a time; at most 6
  int ahead;         // how many nodes the card works on at a time
  int picked;        // whether the subtrees to split are picked out of the input, and are not simply its first
};

// Image u of a node is the node under X -> X^(1 + u turn), switched back to the scan's secret. Image 0
// of a split in four needs no key. The key is [level][image][mask or body], permuted as its image is, and divided by
// its level's scale.
template <int Radix>
class Splitter {
 public:
  DEV Splitter(const Stage& stage, const Node* in, const int32_t* picks, const cplx* twiddles, Node* out)
      : stage_(stage),
        in_(in),
        picks_(picks),
        out_(out),
        thread_(threadIdx.x % kSpreadThreads),
        group_(threadIdx.x / kSpreadThreads),
        twiddles_(twiddles) {}

  DEV void run(const Spectrum* key) const {
    for (int first = 0; first < stage_.levels; first += stage_.round_levels) {
      const int count = min(stage_.round_levels, stage_.levels - first);
      const bool last = first + count == stage_.levels;
      const ScanTransform transform(twiddles_, thread_);
      if (first == 0) reduce_mask(transform);
      if (first > 0) __syncthreads();
      int done = 0;
      for (; done + 2 <= count; done += 2) transform_digits<2>(transform, first, done, last && done + 2 == count);
      if (done < count) transform_digits<1>(transform, first, done, last);
      combine<6>(count, key + first * 2 * kKeyed, first == 0, last);
    }
  }

 private:
  static constexpr int kKeyed = Radix == 2 ? 2 : 3;

  // An odd count leaves the last block one node, which it works out twice.
  DEV int node(int which) const { return min(2 * blockIdx.x + which, stage_.nodes - 1); }

  DEV const Node& input(int node) const {
    return in_[stage_.picked ? picks_[node / stage_.leaves] * stage_.leaves + node % stage_.leaves : node];
  }

  // Slot 0 has the mask's coefficients until the last digit is taken, and then the body. The digits follow it.
  DEV Spectrum* slots(int which) const { return &dynamic_shared<Spectrum>() + which * (stage_.round_levels + 1); }

  DEV void group_barrier() const { barrier_sync(1 + group_, kSpreadThreads); }

  DEV void reduce_mask(const ScanTransform& transform) const {
    const Node& own = input(node(group_));
    cplx v[1][8];
#pragma unroll
    for (int k3 = 0; k3 < 8; k3++) v[0][k3] = load_once(own[0] + transform.place(k3));
    prefetch_line(own[1] + 8 * thread_);
    prefetch_line(input(min(node(group_) + stage_.ahead, stage_.nodes - 1))[0] + 8 * thread_);
    transform.start_backward(slots(group_), v);
    group_barrier();
    if (thread_ / 64 == group_) {  // the groups use different schedulers
      cplx pairs[16];
      transform.finish_backward(slots(group_)[0], pairs);
#pragma unroll
      for (int a = 0; a < 16; a++) transform.pair(slots(group_)[0], a) = pairs[a];
    }
    group_barrier();
  }

  // A digit, times its scale, is the mask rounded to its level less the mask rounded to the level before.
  template <int Count>
  DEV void transform_digits(const ScanTransform& transform, int first, int done, bool fetch_body) const {
    Spectrum *const mask = slots(group_), *const digits = mask + 1 + done;
    const int which = (thread_ / 64) ^ group_;
    if (which < Count) {
      const int level = first + done + which;
      auto rounder = [&](int levels) { return __hiloint2double(0x43380000 - (levels * stage_.bits << 20), 0); };
      const double coarse = rounder(level), fine = rounder(level + 1);
      auto digit = [&](double x) { return ((x + fine) - fine) - ((x + coarse) - coarse); };
      transform.start_forward(digits[which], [&](int a) {
        const cplx x = transform.pair(*mask, a);
        return cplx{digit(x.x), digit(x.y)};
      });
    }
    group_barrier();
    if (fetch_body) {
      const cplx* const body = input(node(group_))[1];
#pragma unroll
      for (int i = thread_; i < thread_ + kHalf; i += kSpreadThreads) start_copy(*mask + i, body + i);
    }
    cplx v[Count][8];
    transform.finish_forward(digits, v);
#pragma unroll
    for (int i = 0; i < 8 * Count; i++) digits[i / 8][transform.place(i % 8)] = v[i / 8][i % 8];
  }

  // Makes the images from `count` levels, and the children from the images. A later round adds to the children.
  template <int Count>
  DEV void combine(int count, const Spectrum* key, bool first, bool last) const {
    if constexpr (Count > 1) {
      if (count < Count) return combine<Count - 1>(count, key, first, last);
    }
    // Each image's factors are asked for one image ahead of their use.
    cplx factors[Count][2], next[Count][2];
    auto fetch = [&](int keyed, int place) {
#pragma unroll
      for (int i = 0; i < 2 * Count; i++)
        next[i / 2][i % 2] = load_once(key[(i / 2 * kKeyed + keyed) * 2 + i % 2] + place);
    };
    fetch(0, threadIdx.x);
    await_copies();
    __syncthreads();
    Node* children[2];
#pragma unroll
    for (int n = 0; n < 2; n++)
      children[n] = out_ + size_t(node(n) / stage_.leaves) * Radix * stage_.leaves + node(n) % stage_.leaves;
#pragma unroll 1
    for (int place = threadIdx.x; place < kHalf; place += kSplitThreads) {
      cplx images[2][2][Radix], shifts[Radix];  // [node][mask or body][u]
#pragma unroll
      for (int c = 1; c < Radix; c++) shifts[c] = power_of_z(-stage_.stride * c * point_at(place));
      if (Radix == 4) image(0, place, factors, last, images);
#pragma unroll
      for (int keyed = 0; keyed < kKeyed; keyed++) {
#pragma unroll
        for (int i = 0; i < 2 * Count; i++) factors[i / 2][i % 2] = next[i / 2][i % 2];
        if (keyed + 1 < kKeyed) fetch(keyed + 1, place);
        if (keyed + 1 == kKeyed && place + kSplitThreads < kHalf) fetch(0, place + kSplitThreads);
        image(keyed + Radix - kKeyed, place, factors, last, images);
      }
#pragma unroll
      for (int i = 0; i < 4; i++)
        if (i < 2 || node(1) != node(0)) store(images[i / 2][i % 2], shifts, children[i / 2][0][i % 2] + place, first);
    }
  }

  template <int Count>
  DEV void image(int u, int place, const cplx (&factors)[Count][2], bool with_body, cplx (&images)[2][2][Radix]) const {
    const uint32_t point = point_at(place) * (1 + u * stage_.turn) % uint32_t(2 * kN);
    const bool keyless = u < Radix - kKeyed;
    const bool mirrored = u % 2 == 1 && point & 2;  // spectra hold half of the points: the others are their conjugates
    const int from = u == 0 ? place : spectrum_place((mirrored ? 2 * kN - point : point) / 4);
#pragma unroll
    for (int n = 0; n < 2; n++) {
      cplx mask = {}, body = {};
#pragma unroll
      for (int j = Count - 1; j >= 0; j--) {
        const cplx digit = slots(n)[1 + j][from];
        mask = keyless ? add(digit, mask) : mul_add(digit, factors[j][0], mask);
        if (!keyless) body = mul_add(digit, factors[j][1], body);
      }
      if (with_body) body = add(body, slots(n)[0][from]);
      images[n][0][u] = mirrored ? conjugate(mask) : mask, images[n][1][u] = mirrored ? conjugate(body) : body;
    }
  }

  // Child c keeps the coefficients that are c strides past a multiple of Radix strides. Rows are at bit-reversed
  // coefficients, so children 1 and 2 change places.
  DEV void store(cplx (&images)[Radix], const cplx (&shifts)[Radix], cplx* to, bool first) const {
    cplx v[Radix];
    if constexpr (Radix == 2) {
      v[0] = add(images[0], images[1]), v[1] = sub(images[0], images[1]);
    } else {
      v[0] = images[0], v[1] = images[3], v[2] = images[2], v[3] = images[1];
      dft(v);
    }
#pragma unroll
    for (int c = 0; c < Radix; c++) {
      cplx* const at = to + size_t(Radix == 2 ? c : c % 2 * 2 + c / 2) * stage_.leaves * 2 * kHalf;
      const cplx child = c == 0 ? v[0] : mul(v[c], shifts[c]);
      if (first) {
        *at = child;
      } else {
        atomicAdd(&at->x, child.x), atomicAdd(&at->y, child.y);  // unlike a load, these are not waited for
      }
    }
  }

  const Stage& stage_;
  const Node* const in_;
  const int32_t* const picks_;
  Node* const out_;
  const int thread_, group_;
  const cplx* const twiddles_;
};

// Splits roots in two, and takes them from the tables' secret to the scan's. Grid: one block for two nodes.
extern "C" __global__ void __launch_bounds__(kSplitThreads, 1)
    scan_split_roots(const __grid_constant__ Stage stage, const Node* in, const int32_t* picks, const Spectrum* key,
                     const cplx* twiddles, Node* out) {
  Splitter<2>(stage, in, picks, twiddles, out).run(key);
}

// Splits nodes in four. Grid: one block for two nodes.
extern "C" __global__ void __launch_bounds__(kSplitThreads, 1)
    scan_split(const __grid_constant__ Stage stage, const Node* in, const int32_t* picks, const Spectrum* key,
               const cplx* twiddles, Node* out) {
  Splitter<4>(stage, in, picks, twiddles, out).run(key);
}
