package dev.gyre.runtime;

import org.jspecify.annotations.Nullable;

/** A piece of a slab, free or in use. Blocks tile their slab, linked in address order. */
final class Block {
    final Slab slab;
    long offset;
    long bytes;

    @Nullable
    Block before;

    @Nullable
    Block after;

    /** The list that holds this block; null while it is in use. */
    @Nullable
    FreeList list;

    // Its place in that list's trie. Of blocks of one size the first is the trie's node, and the rest hang from it.
    @Nullable
    Block parent;

    @Nullable
    Block left;

    @Nullable
    Block right;

    @Nullable
    Block previousTwin;

    @Nullable
    Block nextTwin;

    Block(Slab slab, long offset, long bytes) {
        this.slab = slab;
        this.offset = offset;
        this.bytes = bytes;
    }

    /** Cuts off the first {@code size} bytes as a new block. The caller sees to this block's place in its list. */
    Block splitFront(long size) {
        Block front = new Block(slab, offset, size);
        front.before = before;
        front.after = this;
        if (before != null) {
            before.after = front;
        }
        before = front;
        offset += size;
        bytes -= size;
        return front;
    }

    /** Takes over the block just before this one. */
    void absorbBefore(Block neighbour) {
        offset = neighbour.offset;
        bytes += neighbour.bytes;
        before = neighbour.before;
        if (before != null) {
            before.after = this;
        }
    }

    boolean isWholeSlab() {
        return bytes == slab.bytes();
    }
}
