/**
 * What lies inside a ciphertext: runs of blocks in their several forms, how each is stored, put on a device and
 * decrypted, and how values become blocks.
 */
@NullMarked
package dev.gyre.internal.data;

import org.jspecify.annotations.NullMarked;
