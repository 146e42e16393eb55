/**
 * The ring that bootstraps and scans both work in: polynomials modulo X^N + 1, their automorphisms, the 64-bit
 * transform and the products that it gives. It knows nothing of keys or devices.
 */
@NullMarked
package dev.gyre.tfhe.ring;

import org.jspecify.annotations.NullMarked;
