// Seeded rows to whole ciphertexts: each row is its mask, from AES in counter mode, and then its body.
#include "aes.cuh"

constexpr int kThreads = 128;

// The mask of row 0 starts at byte `skip` of the block with the given counter. Grid: one block a row.
extern "C" __global__ void __launch_bounds__(kThreads)
    expand(uint64_t key_low, uint64_t key_high, uint64_t counter_low, uint64_t counter_high, int big_endian, int skip,
           int mask_words, int body_words, const uint64_t* __restrict__ bodies, uint64_t* __restrict__ rows) {
  __shared__ uint32_t table[256];
  for (int i = threadIdx.x; i < 256; i += kThreads) table[i] = aes_table.column[i];
  __syncthreads();
  const Aes aes(table, Bits128(key_high) << 64 | key_low);
  auto block = [&](uint64_t number) {
    const Bits128 counter = (Bits128(counter_high) << 64 | counter_low) + number;
    return aes.encrypt(big_endian ? reverse_bytes(counter) : counter);
  };

  const uint64_t row = blockIdx.x, first_byte = skip + 8 * row * mask_words;
  const int misaligned_bits = first_byte % 16 * 8;
  uint64_t* const out = rows + row * (mask_words + body_words);
  for (int word = 2 * threadIdx.x; word < mask_words; word += 2 * kThreads) {
    const uint64_t number = first_byte / 16 + word / 2;
    Bits128 pair = block(number);
    if (misaligned_bits != 0) pair = pair >> misaligned_bits | block(number + 1) << (128 - misaligned_bits);
    out[word] = pair;
    if (word + 1 < mask_words) out[word + 1] = pair >> 64;
  }
  for (int word = threadIdx.x; word < body_words; word += kThreads)
    out[mask_words + word] = bodies[row * body_words + word];
}
