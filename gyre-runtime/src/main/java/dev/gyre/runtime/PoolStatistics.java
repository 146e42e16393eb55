package dev.gyre.runtime;

/**
 * A pool at one instant. Sizes are in bytes, with each span rounded up to 256, and 512 more for guards when tracking.
 *
 * @param inUse held by spans that have not been freed
 * @param peakInUse the most that was ever in use
 * @param peakDemand the most that was ever in use or asked for, refused requests included
 * @param reserved taken from the system
 * @param largestFree the longest run of free bytes in any slab
 * @param allocations how many spans were allocated, not counting empty ones
 * @param frees how many of those were freed
 */
public record PoolStatistics(
        long inUse,
        long peakInUse,
        long peakDemand,
        long reserved,
        long limit,
        long largestFree,
        long allocations,
        long frees) {}
