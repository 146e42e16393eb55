/**
 * The container that all of Gyre's files share, as docs/formats.md gives it, and atomic writes. Readers trust nothing:
 * a byte is handed out only after its checksum held, and memory is taken only for data that is really there.
 */
@NullMarked
package dev.gyre.container;

import org.jspecify.annotations.NullMarked;
