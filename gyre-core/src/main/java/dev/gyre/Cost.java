package dev.gyre;

/**
 * What one run of a program takes. With rows enough to fill the device, time follows the bootstraps; with few rows it
 * follows the layers.
 *
 * @param bootstraps keyswitches and bootstraps, over all rows
 * @param layers batches of bootstraps that run one after another
 * @param peakMemory bytes of blocks held on a device at once, without the keys
 */
public record Cost(long bootstraps, long layers, long peakMemory) {}
