/**
 * The layout of what TFHE-rs's {@code safe_serialize} writes, one kind of object a file. These files come from
 * strangers: a count is checked before anything is allocated for it, and every fault is a {@link
 * dev.gyre.GyreException}. Nothing here touches a device.
 */
@NullMarked
package dev.gyre.tfhers.internal;

import org.jspecify.annotations.NullMarked;
