// Blind rotation by a team of threads that has one ciphertext, for classical and for multi-bit keys.
//
// A Team is made from its first GGSW and its number of steps. Each of its threads holds Team::kPairs pairs of one
// polynomial of the accumulator: those at first + Team::offset(a). It has:
//   ciphertext(), polynomial and first
//   shared(), where that polynomial's pairs lie for the threads to read
//   await_polynomial(), a barrier for that polynomial's threads
//   multiply(digits, take), the external product with the next GGSW: digits(a) is its input, take(a, pair) its result
//   finish(item, blocks), which extracts from shared()
#pragma once

#include "accumulator.cuh"
#include "ggsw_layout.cuh"

template <class Team>
struct TeamAccumulator {
  Team& team;
  uint2 pairs[Team::kPairs];

  DEV void start(const Item& item, uint32_t body) {
#pragma unroll
    for (int a = 0; a < Team::kPairs; a++) {
      const int j = team.first + Team::offset(a);
      pairs[a] = team.polynomial == 1 ? initial_pair(item.gate(), switch_modulus(body), j) : uint2{0, 0};
    }
  }

  DEV void publish() const {
#pragma unroll
    for (int a = 0; a < Team::kPairs; a++) (team.shared() + team.first)[Team::offset(a)] = pairs[a];
    team.await_polynomial();
  }
};

// ACC += GGSW_i x (X^a_i ACC - ACC), for each mask word.
template <class Team>
DEV void rotate_classical(const int64_t* layer, int gates, int64_t first_item, const uint32_t* switched, int n,
                          const cplx* key, int base_log, uint64_t* blocks) {
  Team team(key, n);
  TeamAccumulator<Team> acc{team};
  const Gadget gadget(base_log);
  const uint32_t* const words = switched + size_t(Team::ciphertext()) * (n + 1);
  acc.start(Item(layer, gates, first_item + Team::ciphertext()), words[n]);
  uint32_t word = words[0];
#pragma unroll 1
  for (int step = 0; step < n; step++) {
    const RotatedDifference difference(team.shared() + team.first, team.first, switch_modulus(word));
    word = words[step + 1];
    acc.publish();
    team.multiply([&](int a) { return gadget.digits(difference.at(Team::offset(a), acc.pairs[a])); },
                  [&](int a, uint2 pair) { acc.pairs[a].x += pair.x, acc.pairs[a].y += pair.y; });
  }
  acc.publish();
  team.finish(Item(layer, gates, first_item + Team::ciphertext()), blocks);
}

// ACC = bundle x ACC, for `steps` groups from `first_step` on. bundle.cu has made bundles[ciphertext][step]. Between
// launches the accumulators rest in `saved`.
template <class Team>
DEV void rotate_bundled(const int64_t* layer, int gates, int64_t first_item, const uint32_t* switched, int n,
                        const cplx* bundles, int base_log, uint64_t* blocks, int first_step, int steps, uint2* saved) {
  const size_t ciphertext = Team::ciphertext();
  Team team(bundles + ciphertext * steps * kGgsw, steps);
  TeamAccumulator<Team> acc{team};
  // This accumulator is one product, a double near 2^58 whose low bits are zero, so ties are common. If all went up,
  // the secret's bits would add their errors together and treble the noise.
  const Gadget gadget(base_log, team.first & 1);
  saved += ciphertext * kN + team.polynomial * kHalf + team.first;
  if (first_step == 0) {
    acc.start(Item(layer, gates, first_item + ciphertext), switched[ciphertext * (n + 1) + n]);
  } else {
#pragma unroll
    for (int a = 0; a < Team::kPairs; a++) acc.pairs[a] = saved[Team::offset(a)];
  }
#pragma unroll 1
  for (int step = 0; step < steps; step++)
    team.multiply([&](int a) { return gadget.digits(acc.pairs[a]); }, [&](int a, uint2 pair) { acc.pairs[a] = pair; });
  if (4 * (first_step + steps) == n) {
    acc.publish();
    team.finish(Item(layer, gates, first_item + ciphertext), blocks);
  } else {
#pragma unroll
    for (int a = 0; a < Team::kPairs; a++) saved[Team::offset(a)] = acc.pairs[a];
  }
}
