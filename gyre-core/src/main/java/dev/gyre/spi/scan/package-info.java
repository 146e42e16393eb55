/**
 * The scan's compiler: from conditions, measures and keys over columns to a program of products, and the place of each
 * sum in the totals. It knows nothing of SQL, files or devices. Every program that it gives has passed {@link
 * dev.gyre.internal.scan.ScanNoise}.
 */
@NullMarked
package dev.gyre.spi.scan;

import org.jspecify.annotations.NullMarked;
