/**
 * The client of a server. It never retries a request, and sends none that depends on a decrypted value: a server that
 * learned whether results decrypt could recover the key.
 */
@NullMarked
package dev.gyre.server.client;

import org.jspecify.annotations.NullMarked;
