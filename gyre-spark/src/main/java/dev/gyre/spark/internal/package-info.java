/** The driver's and the executors' sides of a query. Nothing here is for users. */
@NullMarked
package dev.gyre.spark.internal;

import org.jspecify.annotations.NullMarked;
