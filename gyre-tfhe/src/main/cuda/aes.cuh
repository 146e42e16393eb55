// AES-128 by table look-ups. It only ever sees public seeds, so its timing gives nothing away.
//
// A column of the state is a little-endian word, so that a block is its 16 bytes as they lie in memory.
#pragma once

#include "shape.cuh"

using Bits128 = unsigned __int128;

// The block of a big-endian counter.
DEV Bits128 reverse_bytes(Bits128 v) {
  Bits128 reversed = 0;
#pragma unroll
  for (int i = 0; i < 4; i++) reversed = reversed << 32 | __byte_perm(uint32_t(v >> 32 * i), 0, 0x0123);
  return reversed;
}

// column[x] is MixColumns of (S(x), 0, 0, 0): the bytes 2 S(x), S(x), S(x), 3 S(x).
struct AesTable {
  uint32_t column[256] = {};

  static constexpr uint32_t twice(uint32_t x) { return (x << 1) ^ (x >> 7) * 0x11b; }  // in GF(2^8)

  constexpr AesTable() {
    uint32_t power[255] = {1}, inverse[256] = {};  // 3 generates the field's units
    for (int e = 1; e < 255; e++) power[e] = power[e - 1] ^ twice(power[e - 1]);
    for (int e = 0; e < 255; e++) inverse[power[e]] = power[(255 - e) % 255];
    for (int x = 0; x < 256; x++) {
      const uint32_t y = inverse[x], spread = y ^ y << 1 ^ y << 2 ^ y << 3 ^ y << 4;
      const uint32_t s = (spread ^ spread >> 8 ^ 0x63) & 255;
      column[x] = twice(s) | s << 8 | s << 16 | (twice(s) ^ s) << 24;
    }
  }
};
__device__ const AesTable aes_table;

class Aes {
 public:
  // `table` is a copy of aes_table in shared memory.
  DEV Aes(const uint32_t* table, Bits128 key) : table_(table) {
#pragma unroll
    for (int i = 0; i < 4; i++) round_key_[i] = key >> 32 * i;
    uint32_t round_constant = 1;
#pragma unroll
    for (int i = 4; i < 44; i++) {
      uint32_t t = round_key_[i - 1];
      if (i % 4 == 0) {
        t = turn(substitute(t, t, t, t), 3) ^ round_constant;
        round_constant = (round_constant << 1) ^ (round_constant >> 7) * 0x11b;
      }
      round_key_[i] = round_key_[i - 4] ^ t;
    }
  }

  DEV Bits128 encrypt(Bits128 block) const {
    uint32_t s[4];
#pragma unroll
    for (int i = 0; i < 4; i++) s[i] = uint32_t(block >> 32 * i) ^ round_key_[i];
#pragma unroll
    for (int round = 1; round <= 10; round++) {
      const uint32_t t[4] = {s[0], s[1], s[2], s[3]};
#pragma unroll
      for (int i = 0; i < 4; i++) {
        const uint32_t a = t[i], b = t[(i + 1) % 4], c = t[(i + 2) % 4], d = t[(i + 3) % 4];
        s[i] = (round < 10 ? mix(a, b, c, d) : substitute(a, b, c, d)) ^ round_key_[4 * round + i];
      }
    }
    return Bits128(uint64_t(s[3]) << 32 | s[2]) << 64 | uint64_t(s[1]) << 32 | s[0];
  }

 private:
  DEV static uint32_t turn(uint32_t word, int bytes) { return __funnelshift_l(word, word, 8 * bytes); }
  DEV uint32_t look_up(uint32_t word, int byte) const { return table_[word >> 8 * byte & 255]; }

  // SubBytes of byte 0 of a, byte 1 of b, and so on.
  DEV uint32_t substitute(uint32_t a, uint32_t b, uint32_t c, uint32_t d) const {
    return (look_up(a, 0) >> 8 & 0xff) | (look_up(b, 1) & 0xff00) | (look_up(c, 2) & 0xff0000) |
           (look_up(d, 3) << 8 & 0xff000000);
  }

  // The same, then MixColumns.
  DEV uint32_t mix(uint32_t a, uint32_t b, uint32_t c, uint32_t d) const {
    return look_up(a, 0) ^ turn(look_up(b, 1), 1) ^ turn(look_up(c, 2), 2) ^ turn(look_up(d, 3), 3);
  }

  const uint32_t* table_;
  uint32_t round_key_[44];
};
