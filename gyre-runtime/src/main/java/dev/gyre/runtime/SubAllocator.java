package dev.gyre.runtime;

import dev.gyre.runtime.FreeSpace.Sealed;
import dev.gyre.runtime.FreeSpace.Survey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Carves blocks out of slabs in stream order, and grows and shrinks within a limit. Its monitor is the pool's lock,
 * which is never held across a call to a device, to the upstream or to the reclaimer.
 */
final class SubAllocator {
    private static final long SMALLEST_GROWTH = 2L << 20;
    private static final long LARGEST_SPARE_GROWTH = 64L << 20;

    private final Pool pool;
    private final Upstream upstream;
    private final long limit;
    private final BooleanSupplier reclaimer;
    private final FreeSpace space = new FreeSpace();
    private final Set<Slab> slabs = Collections.newSetFromMap(new IdentityHashMap<>());

    private long reserved;
    private long inUse;
    private long peakInUse;
    private long peakRefused;
    private long allocations;
    private long frees;

    /** Threads that are taking a slab from the upstream or giving one back; {@code reserved} counts those slabs. */
    private int inTransit;

    /** The reclaimer frees something that can be made again, and says whether it found any. */
    SubAllocator(Pool pool, Upstream upstream, long limit, BooleanSupplier reclaimer) {
        this.pool = pool;
        this.upstream = upstream;
        this.limit = limit;
        this.reclaimer = reclaimer;
    }

    /** A block that is safe for work queued on {@code stream} from now on or, without a stream, for anyone at once. */
    Allocation allocate(long bytes, @Nullable Stream stream) {
        Allocation found = take(bytes, stream);
        return found != null ? found : search(bytes, stream);
    }

    private synchronized @Nullable Allocation take(long bytes, @Nullable Stream stream) {
        MemoryBlock own = stream == null ? null : space.of(stream).take(bytes);
        MemoryBlock block = own != null ? own : space.ready.take(bytes);
        if (block == null) {
            return null;
        }
        allocations++;
        inUse += bytes;
        peakInUse = Math.max(peakInUse, inUse);
        return new Allocation(pool, block, stream, own != null ? stream : null);
    }

    /** Tries the remedies in order of cost: finished work, growth, waiting on the device, then on the host, eviction. */
    private Allocation search(long bytes, @Nullable Stream stream) {
        boolean refused = false;
        while (true) {
            pool.requireOpen();
            List<Sealed> busy = settle(stream);
            Allocation found = take(bytes, stream);
            if (found != null) {
                return found;
            }
            long growth = refused ? 0 : reserveGrowth(bytes);
            if (growth > 0) {
                found = grow(growth, bytes, stream);
                if (found != null) {
                    return found;
                }
                refused = true;
            }
            Survey survey;
            long held;
            PoolStatistics full = null;
            synchronized (this) {
                if (inTransit > 0) {
                    awaitTransit();
                    continue;
                }
                survey = space.survey();
                held = reserved - survey.releasable();
                boolean trimHelps = held + bytes <= limit && (!refused || survey.releasable() > 0);
                if (survey.largest() < bytes && !trimHelps) {
                    full = statistics(Math.max(peakRefused, inUse + bytes));
                }
            }
            if (full != null) {
                if (bytes > limit || !reclaimer.getAsBoolean()) {
                    synchronized (this) {
                        peakRefused = Math.max(peakRefused, full.peakDemand());
                    }
                    throw OutOfDeviceMemoryException.of(pool.toString(), bytes, full, held, upstream.capacity());
                }
            } else if (survey.largest() < bytes) {
                refused &= trim() == 0;
            } else if (stream == null) {
                awaitOldest(busy);
            } else {
                busy.forEach(batch -> batch.fence().forEach(stream::follow));
                synchronized (this) {
                    space.unseal(busy, space.of(stream));
                    space.ready.moveTo(space.of(stream));
                    found = take(bytes, stream);
                }
                if (found != null) {
                    return found;
                }
            }
        }
    }

    /** Makes ready the blocks whose work is done, gives {@code stream} its own back, and returns the rest. */
    private List<Sealed> settle(@Nullable Stream stream) {
        List<Sealed> batches;
        synchronized (this) {
            batches = space.seal();
        }
        List<Sealed> done = new ArrayList<>();
        List<Sealed> own = new ArrayList<>();
        List<Sealed> busy = new ArrayList<>();
        for (Sealed batch : batches) {
            if (batch.fence().stream().allMatch(Event::hasPassed)) {
                done.add(batch);
            } else {
                (batch.streams.equals(Collections.singletonList(stream)) ? own : busy).add(batch);
            }
        }
        synchronized (this) {
            space.unseal(done, space.ready);
            if (stream != null) {
                space.unseal(own, space.of(stream));
            }
        }
        return busy;
    }

    private static void awaitOldest(List<Sealed> busy) {
        if (!busy.isEmpty()) {
            busy.getFirst().fence().forEach(Event::awaitPassing);
        }
    }

    /** Doubles a small pool, so that small spans share slabs; a large request gets a slab of its own size. */
    private synchronized long reserveGrowth(long bytes) {
        long room = limit - reserved;
        if (bytes > room) {
            return 0;
        }
        // One small span pins its whole slab, so a shared slab is a small part of the limit and of what is left.
        long shared =
                Math.min(Math.clamp(reserved, SMALLEST_GROWTH, LARGEST_SPARE_GROWTH), Math.min(limit / 64, room / 2));
        long growth = bytes * Math.max(1, shared / bytes);
        reserved += growth;
        inTransit++;
        return growth;
    }

    /** Adds the pool's first slab. */
    void reserve(long bytes) {
        synchronized (this) {
            reserved += bytes;
            inTransit++;
        }
        Allocation all = grow(bytes, bytes, null);
        if (all == null) {
            throw OutOfDeviceMemoryException.of(pool.toString(), bytes, statistics(), 0, upstream.capacity());
        }
        synchronized (this) {
            space.add(all);
            inUse = peakInUse = allocations = 0;
        }
    }

    private @Nullable Allocation grow(long growth, long bytes, @Nullable Stream stream) {
        Slab slab = null;
        Allocation found = null;
        try {
            Slab given = upstream.allocate(growth);
            given = given == null && growth > bytes ? upstream.allocate(bytes) : given;
            if (given != null && given.address() % Sizes.ALIGNMENT != 0) {
                given.release().run();
                throw new DeviceException("the system gave " + pool + " memory that is not aligned to 256 bytes");
            }
            slab = given;
        } finally {
            synchronized (this) {
                reserved -= growth;
                if (slab != null) {
                    reserved += slab.bytes();
                    slabs.add(slab);
                    space.ready.add(new MemoryBlock(slab, 0, slab.bytes()));
                    found = take(bytes, stream);
                }
                inTransit--;
                notifyAll();
            }
        }
        return found;
    }

    /** {@link #claim} and {@link #release}, taking the lock once. */
    synchronized void free(Allocation allocation, Span<?> span) {
        allocation.markFreed(span);
        takeBack(allocation);
    }

    /** Marks the allocation as freed; its block stays in use until {@link #release}. */
    synchronized void claim(Allocation allocation, Span<?> span) {
        allocation.markFreed(span);
    }

    synchronized void release(Allocation allocation) {
        takeBack(allocation);
    }

    private void takeBack(Allocation allocation) {
        frees++;
        inUse -= allocation.block.bytes;
        space.add(allocation);
    }

    synchronized void retire(Stream stream) {
        space.retire(stream);
    }

    /** Waits for the work behind freed blocks, then gives back every slab with nothing in use. */
    long trim() {
        settle(null).forEach(batch -> batch.fence().forEach(Event::awaitPassing));
        settle(null);
        List<Slab> idle;
        synchronized (this) {
            idle = space.removeIdleSlabs();
            idle.forEach(slabs::remove);
            inTransit++;
        }
        return giveBack(idle);
    }

    /** Gives back every slab. No work may be queued on any of them. */
    void close() {
        List<Slab> all;
        synchronized (this) {
            awaitTransit();
            all = List.copyOf(slabs);
            slabs.clear();
            space.unseal(space.seal(), space.ready);
            space.ready.blocks().forEach(space.ready::remove);
            inTransit++;
        }
        giveBack(all);
    }

    private long giveBack(List<Slab> idle) {
        long bytes = idle.stream().mapToLong(Slab::bytes).sum();
        try {
            idle.forEach(slab -> slab.release().run());
        } finally {
            synchronized (this) {
                reserved -= bytes;
                inTransit--;
                notifyAll();
            }
        }
        return bytes;
    }

    private synchronized void awaitTransit() {
        boolean interrupted = false;
        while (inTransit > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    synchronized PoolStatistics statistics() {
        return statistics(peakRefused);
    }

    private PoolStatistics statistics(long demand) {
        long largest = space.survey().largest();
        return new PoolStatistics(
                inUse, peakInUse, Math.max(peakInUse, demand), reserved, limit, largest, allocations, frees);
    }
}
