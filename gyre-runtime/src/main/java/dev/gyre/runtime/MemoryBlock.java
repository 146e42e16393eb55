package dev.gyre.runtime;

import org.jspecify.annotations.Nullable;

/** A piece of a slab, free or in use. Blocks tile their slab, linked in address order. */
final class MemoryBlock {
    Slab slab;
    long offset;
    long bytes;

    @Nullable
    MemoryBlock before;

    @Nullable
    MemoryBlock after;

    /** The list that holds this block; null while it is in use. */
    @Nullable
    FreeList list;

    // Its place in that list's trie. Of blocks of one size the first is the trie's node, and the rest hang from it.
    @Nullable
    MemoryBlock parent;

    @Nullable
    MemoryBlock left;

    @Nullable
    MemoryBlock right;

    @Nullable
    MemoryBlock previousTwin;

    @Nullable
    MemoryBlock nextTwin;

    MemoryBlock(Slab slab, long offset, long bytes) {
        this.slab = slab;
        this.offset = offset;
        this.bytes = bytes;
    }

    /** Makes {@code front}, which is unused, the first {@code size} bytes. The caller sees to this block's list. */
    void splitFront(MemoryBlock front, long size) {
        front.slab = slab;
        front.offset = offset;
        front.bytes = size;
        front.before = before;
        front.after = this;
        if (before != null) {
            before.after = front;
        }
        before = front;
        offset += size;
        bytes -= size;
    }

    /** Takes over the block just before this one. */
    void absorbBefore(MemoryBlock neighbour) {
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
