/** SQL on encrypted tables that are too big for one machine. Start with {@link dev.gyre.spark.SparkEngine}. */
@NullMarked
package dev.gyre.spark;

import org.jspecify.annotations.NullMarked;
