// The sizes that the kernels fix. Everything else is a launch argument.
#pragma once

#include <cstdint>

#define DEV __device__ __forceinline__

constexpr int kN = 2048;             // polynomial size; the GLWE dimension is 1
constexpr int kHalf = kN / 2;        // complex values in a transformed polynomial
constexpr int kBlockWords = kN + 1;  // an LWE under the large key
constexpr int kMaxDimension = 1024;  // of the small key
constexpr int kGgsw = 4 * kHalf;     // complex values in a transformed GGSW of one level

// The plain modulus switch of a 32-bit torus word to 2N.
DEV int switch_modulus(uint32_t word) { return (word + (1u << 19)) >> 20; }

// The top 32 bits of a torus word, rounded.
DEV uint32_t top_half(uint64_t word) { return (word + (1ull << 31)) >> 32; }
