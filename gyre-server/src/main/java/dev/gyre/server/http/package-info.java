/** The server's HTTP: routes, tokens, rates, metrics and the log. It never sees a secret key. */
@NullMarked
package dev.gyre.server.http;

import org.jspecify.annotations.NullMarked;
