// Blind rotation with one ciphertext a block of 128 threads, for classical and for multi-bit keys.
//
// A Feed brings the GGSW of each step: Feed(Feed::Shared&, first GGSW, steps), await() and release().
#pragma once

#include "spread_product.cuh"

template <class Feed>
struct SpreadShared {
  SpreadProduct::Tiles tiles;
  uint2 pairs[2][kHalf];
  typename Feed::Shared feed;
};

// The 16 pairs of the accumulator that a thread holds, and their places in shared memory.
template <class Feed>
struct SpreadAccumulator {
  SpreadShared<Feed>& sm = dynamic_shared<SpreadShared<Feed>>();
  const int thread = threadIdx.x, polynomial = thread / 64, first = thread % 64;
  uint2* const shared = sm.pairs[polynomial] + first;
  uint2 pairs[16];

  DEV void start(const Item& item, uint32_t body) {
#pragma unroll
    for (int a = 0; a < 16; a++)
      pairs[a] = polynomial == 1 ? initial_pair(item.gate(), switch_modulus(body), first + 64 * a) : uint2{0, 0};
  }

  DEV void publish() const {
#pragma unroll
    for (int a = 0; a < 16; a++) shared[64 * a] = pairs[a];
    __syncthreads();
  }

  DEV void finish(const Item& item, uint64_t* blocks) const {
    publish();
    extract(item, sm.pairs[0], sm.pairs[1], blocks, thread, kSpreadThreads);
  }
};

// ACC += GGSW_i x (X^a_i ACC - ACC), for each mask word.
template <class Feed>
DEV void rotate_classical(const int64_t* layer, int gates, int64_t first_item, const uint32_t* switched, int n,
                          const cplx* key, int base_log, uint64_t* blocks) {
  SpreadAccumulator<Feed> acc;
  Feed feed(acc.sm.feed, key, n);
  const SpreadProduct product(acc.sm.tiles, acc.thread);
  const Gadget gadget(base_log);
  const uint32_t* const words = switched + size_t(blockIdx.x) * (n + 1);
  acc.start(Item(layer, gates, first_item + blockIdx.x), words[n]);
  uint32_t word = words[0];
#pragma unroll 1
  for (int step = 0; step < n; step++) {
    const RotatedDifference difference(acc.shared, acc.first, switch_modulus(word));
    word = words[step + 1];
    acc.publish();
    product.run([&](int a) { return gadget.digits(difference.at(64 * a, acc.pairs[a])); }, feed,
                [&](int a, uint2 pair) { acc.pairs[a].x += pair.x, acc.pairs[a].y += pair.y; });
  }
  acc.finish(Item(layer, gates, first_item + blockIdx.x), blocks);
}

// ACC = bundle x ACC, for `steps` groups from `first_step` on. bundle.cu has made bundles[ciphertext][step]. Between
// launches the accumulators rest in `saved`.
template <class Feed>
DEV void rotate_bundled(const int64_t* layer, int gates, int64_t first_item, const uint32_t* switched, int n,
                        const cplx* bundles, int base_log, uint64_t* blocks, int first_step, int steps, uint2* saved) {
  SpreadAccumulator<Feed> acc;
  Feed feed(acc.sm.feed, bundles + size_t(blockIdx.x) * steps * kGgsw, steps);
  const SpreadProduct product(acc.sm.tiles, acc.thread);
  // This accumulator is one product, a double near 2^58 whose low bits are zero, so ties are common. If all went up,
  // the secret's bits would add their errors together and treble the noise.
  const Gadget gadget(base_log, acc.thread & 1);
  saved += size_t(blockIdx.x) * kN + acc.thread;
  if (first_step == 0) {
    acc.start(Item(layer, gates, first_item + blockIdx.x), switched[size_t(blockIdx.x) * (n + 1) + n]);
  } else {
#pragma unroll
    for (int a = 0; a < 16; a++) acc.pairs[a] = saved[kSpreadThreads * a];
  }
#pragma unroll 1
  for (int step = 0; step < steps; step++)
    product.run([&](int a) { return gadget.digits(acc.pairs[a]); }, feed,
                [&](int a, uint2 pair) { acc.pairs[a] = pair; });
  if (4 * (first_step + steps) == n) {
    acc.finish(Item(layer, gates, first_item + blockIdx.x), blocks);
  } else {
#pragma unroll
    for (int a = 0; a < 16; a++) saved[kSpreadThreads * a] = acc.pairs[a];
  }
}
