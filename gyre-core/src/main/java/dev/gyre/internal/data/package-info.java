/**
 * What lies inside a ciphertext: runs of blocks in their several forms, how each is stored and put on a device, and how
 * values become blocks and come back.
 */
@NullMarked
package dev.gyre.internal.data;

import org.jspecify.annotations.NullMarked;
