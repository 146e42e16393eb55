/** The way from the API's types to what lies inside them, for Gyre's other modules. Nothing below here is API. */
@NullMarked
package dev.gyre.internal;

import org.jspecify.annotations.NullMarked;
