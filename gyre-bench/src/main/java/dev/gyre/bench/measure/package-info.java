/** What all suites share: timing, and the rows that they report. */
@NullMarked
package dev.gyre.bench.measure;

import org.jspecify.annotations.NullMarked;
