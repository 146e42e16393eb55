// A team for rotation.cuh: one block of 128 threads, 64 for each polynomial.
//
// A Feed brings the GGSW of each step: Feed(Feed::Shared&, first GGSW, steps), await() and release().
#pragma once

#include "rotation.cuh"
#include "spread_product.cuh"

template <class Feed>
class SpreadTeam {
 public:
  struct Shared {
    SpreadProduct::Tiles tiles;
    uint2 pairs[2][kHalf];
    typename Feed::Shared feed;
  };

  static constexpr int kPairs = 16;
  const int polynomial = threadIdx.x / 64, first = threadIdx.x % 64;

  DEV SpreadTeam(const cplx* ggsws, int steps) : feed_(sm_.feed, ggsws, steps), product_(sm_.tiles, threadIdx.x) {}

  DEV static int ciphertext() { return blockIdx.x; }
  DEV static int offset(int a) { return 64 * a; }
  DEV uint2* shared() const { return sm_.pairs[polynomial]; }
  DEV void await_polynomial() const { barrier_sync(1 + polynomial, 64); }

  template <class Digits, class Take>
  DEV void multiply(Digits digits, Take take) {
    product_.run(digits, feed_, take);
  }

  DEV void finish(const Item& item, uint64_t* blocks) const {
    __syncthreads();
    extract(item, sm_.pairs[0], sm_.pairs[1], blocks, threadIdx.x, kSpreadThreads);
  }

 private:
  Shared& sm_ = dynamic_shared<Shared>();
  Feed feed_;
  const SpreadProduct product_;
};
