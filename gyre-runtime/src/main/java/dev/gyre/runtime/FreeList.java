package dev.gyre.runtime;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Free blocks that become safe to reuse together. Neighbours in one list are always merged.
 *
 * <p>Blocks are indexed by size in binary tries, one for each position of the leading bit. A node at depth d shares the
 * d bits after the leading one with its whole subtree, so a search takes at most one step a bit, and nothing is ever
 * rebalanced or allocated.
 */
final class FreeList {
    private final @Nullable MemoryBlock[] roots = new MemoryBlock[Long.SIZE];
    private long occupied;

    /** Left over from a merge, for the next split: a steady round of allocations and frees makes no new blocks. */
    private @Nullable MemoryBlock unused;

    boolean isEmpty() {
        return occupied == 0;
    }

    /** Takes {@code bytes} from the smallest block that has them, or returns null. */
    @Nullable
    MemoryBlock take(long bytes) {
        MemoryBlock block = bestFit(bytes);
        if (block == null) {
            return null;
        }
        remove(block);
        if (block.bytes == bytes) {
            return block;
        }
        MemoryBlock front = unused != null ? unused : new MemoryBlock(block.slab, 0, 0);
        unused = null;
        block.splitFront(front, bytes);
        insert(block);
        return front;
    }

    /** Adds a block, merged with whichever of its neighbours are in this list. */
    void add(MemoryBlock block) {
        MemoryBlock before = block.before;
        if (before != null && equals(before.list)) {
            remove(before);
            block.absorbBefore(before);
            unused = before;
        }
        MemoryBlock after = block.after;
        if (after != null && equals(after.list)) {
            remove(after);
            after.absorbBefore(block);
            unused = block;
            insert(after);
        } else {
            insert(block);
        }
    }

    void moveTo(FreeList other) {
        for (MemoryBlock block : blocks()) {
            remove(block);
            other.add(block);
        }
    }

    List<MemoryBlock> blocks() {
        List<MemoryBlock> all = new ArrayList<>();
        for (long bins = occupied; bins != 0; bins &= bins - 1) {
            collect(roots[Long.numberOfTrailingZeros(bins)], all);
        }
        return all;
    }

    private static void collect(@Nullable MemoryBlock node, List<MemoryBlock> into) {
        if (node != null) {
            for (MemoryBlock twin = node; twin != null; twin = twin.nextTwin) {
                into.add(twin);
            }
            collect(node.left, into);
            collect(node.right, into);
        }
    }

    private static int bin(long bytes) {
        return 63 - Long.numberOfLeadingZeros(bytes);
    }

    private @Nullable MemoryBlock bestFit(long bytes) {
        int bin = bin(bytes);
        MemoryBlock best = null;
        // The deepest right subtree that the path passes by holds the smallest sizes above the path's.
        MemoryBlock larger = null;
        long path = bytes << -bin;
        for (MemoryBlock node = roots[bin]; node != null; path <<= 1) {
            if (node.bytes >= bytes && (best == null || node.bytes < best.bytes)) {
                if (node.bytes == bytes) {
                    return node;
                }
                best = node;
            }
            if (path >= 0 && node.right != null) {
                larger = node.right;
            }
            node = path < 0 ? node.right : node.left;
        }
        long higherBins = occupied & (-2L << bin);
        if (best == null && larger == null && higherBins != 0) {
            larger = roots[Long.numberOfTrailingZeros(higherBins)];
        }
        for (MemoryBlock node = larger; node != null; node = node.left != null ? node.left : node.right) {
            if (best == null || node.bytes < best.bytes) {
                best = node;
            }
        }
        return best;
    }

    private void insert(MemoryBlock block) {
        block.list = this;
        int bin = bin(block.bytes);
        MemoryBlock node = roots[bin];
        if (node == null) {
            roots[bin] = block;
            occupied |= 1L << bin;
            return;
        }
        for (long path = block.bytes << -bin; node.bytes != block.bytes; path <<= 1) {
            MemoryBlock child = path < 0 ? node.right : node.left;
            if (child == null) {
                block.parent = node;
                if (path < 0) {
                    node.right = block;
                } else {
                    node.left = block;
                }
                return;
            }
            node = child;
        }
        block.previousTwin = node;
        block.nextTwin = node.nextTwin;
        if (node.nextTwin != null) {
            node.nextTwin.previousTwin = block;
        }
        node.nextTwin = block;
    }

    void remove(MemoryBlock block) {
        MemoryBlock next = block.nextTwin;
        if (next != null) {
            next.previousTwin = block.previousTwin;
        }
        if (block.previousTwin != null) {
            block.previousTwin.nextTwin = next;
        } else {
            // A twin, or any leaf below the node, has the prefix that the node's place requires.
            MemoryBlock heir = next != null ? next : detachLeaf(block);
            relink(block, heir);
            if (heir != null) {
                heir.parent = block.parent;
                heir.left = block.left;
                heir.right = block.right;
                if (heir.left != null) {
                    heir.left.parent = heir;
                }
                if (heir.right != null) {
                    heir.right.parent = heir;
                }
            }
        }
        block.list = null;
        block.parent = null;
        block.left = null;
        block.right = null;
        block.previousTwin = null;
        block.nextTwin = null;
    }

    private @Nullable MemoryBlock detachLeaf(MemoryBlock node) {
        MemoryBlock leaf = null;
        for (MemoryBlock below = child(node); below != null; below = child(below)) {
            leaf = below;
        }
        if (leaf != null) {
            relink(leaf, null);
        }
        return leaf;
    }

    private static @Nullable MemoryBlock child(MemoryBlock node) {
        return node.right != null ? node.right : node.left;
    }

    /** Points whatever points to {@code node} at its replacement. */
    private void relink(MemoryBlock node, @Nullable MemoryBlock replacement) {
        MemoryBlock parent = node.parent;
        if (parent == null) {
            int bin = bin(node.bytes);
            roots[bin] = replacement;
            if (replacement == null) {
                occupied &= ~(1L << bin);
            }
        } else if (node.equals(parent.left)) {
            parent.left = replacement;
        } else {
            parent.right = replacement;
        }
    }
}
