/** What the server and its clients share: the JSON messages, and TLS. {@code openapi.json} describes the same messages. */
@NullMarked
package dev.gyre.server.api;

import org.jspecify.annotations.NullMarked;
