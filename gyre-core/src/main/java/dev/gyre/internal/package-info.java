/** What lies inside the API's types. The modules above core use {@code dev.gyre.spi} instead. */
@NullMarked
package dev.gyre.internal;

import org.jspecify.annotations.NullMarked;
