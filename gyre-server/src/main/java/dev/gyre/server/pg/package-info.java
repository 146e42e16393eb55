/**
 * The proxy: PostgreSQL's protocol, version 3.0, on the key holder's machine. It answers queries of the catalog itself,
 * and prepares, sends and decrypts the others.
 */
@NullMarked
package dev.gyre.server.pg;

import org.jspecify.annotations.NullMarked;
