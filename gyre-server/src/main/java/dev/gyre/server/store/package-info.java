/**
 * The server's folder: tokens, and each owner's keys and tables. A stored file never changes. A change writes its new
 * file, and then replaces the owner's manifest, which is the moment at which it happens. It knows nothing of HTTP.
 */
@NullMarked
package dev.gyre.server.store;

import org.jspecify.annotations.NullMarked;
