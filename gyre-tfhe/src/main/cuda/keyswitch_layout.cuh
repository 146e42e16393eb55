// The keyswitch is a product of bytes: the digits with the four byte planes of the key's top 32 bits. Both operands
// are stored in the fragment order of mma.m16n8k32. A step of the sum is one level of a run of 32 mask words, and byte
// e of the 8 that a lane holds of a row or column belongs to word lane % 4 + 4 e of the run.
#pragma once

#include "shape.cuh"

constexpr int kRuns = kN / 32;

// digits[tile of 16 items][run][level][lane]: the uint4 is rows g, g + 8, g, g + 8, for g = lane / 4.
DEV size_t digits_index(int tile, int step, int levels) { return (size_t(tile) * kRuns * levels + step) * 32; }

// key[tile of 8 output words][run][level][pair of planes][lane]: the uint4 is column lane / 4 of both planes.
DEV size_t key_index(int tile, int step, int levels) { return (size_t(tile) * kRuns * levels + step) * 64; }
