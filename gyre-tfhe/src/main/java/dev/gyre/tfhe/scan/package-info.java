/**
 * Scans: filters, products and sums over encrypted rows, with no bootstrap.
 *
 * <p>A <em>plane</em> is one ciphertext that holds one bit of up to N rows, and a <em>block</em> is the planes of the
 * same rows. Expansion turns a sum of planes into a <em>leaf</em> for each row, which encrypts that row's number alone.
 * Leaves multiply <em>accumulators</em>, which each encrypt one integer modulo 2^N + 1, and the rows' accumulators are
 * added into <em>totals</em>. A {@link dev.gyre.tfhe.scan.ScanProgram} says what to do for one row, and {@link
 * dev.gyre.tfhe.scan.ScanKernels} does it for every row.
 */
@NullMarked
package dev.gyre.tfhe.scan;

import org.jspecify.annotations.NullMarked;
