/**
 * What a method of computing a query implements, and what it is given. The methods themselves are in {@code bootstrap}
 * and {@code scan}, and {@code run} drives them.
 */
@NullMarked
package dev.gyre.sql.query.method;

import org.jspecify.annotations.NullMarked;
