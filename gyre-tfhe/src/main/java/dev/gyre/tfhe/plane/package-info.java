/**
 * Bit planes, the form in which a table's columns are encrypted: their layout, their encryption, and the kernels that
 * turn them into whole ciphertexts for a scan or into blocks for bootstraps.
 */
@NullMarked
package dev.gyre.tfhe.plane;

import org.jspecify.annotations.NullMarked;
