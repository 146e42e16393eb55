/** What Gyre's own modules above core may use beyond the API. It is no public API. */
@NullMarked
package dev.gyre.spi;

import org.jspecify.annotations.NullMarked;
