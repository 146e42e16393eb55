/** Serves clients that encrypt with TFHE-rs, or with its npm packages {@code tfhe} and {@code node-tfhe}. */
@NullMarked
package dev.gyre.tfhers;

import org.jspecify.annotations.NullMarked;
