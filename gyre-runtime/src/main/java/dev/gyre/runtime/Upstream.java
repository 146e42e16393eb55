package dev.gyre.runtime;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/** Where a pool gets its slabs. */
interface Upstream {
    /** A slab aligned to {@link Sizes#ALIGNMENT}, or null if the system has no room for it. */
    @Nullable
    Slab allocate(long bytes);

    /** The most that the system could ever give. */
    long capacity();

    /** Native memory of this process. Each slab has an arena of its own, so a stale segment throws. */
    record Native(Device device, MemoryKind kind) implements Upstream {
        /** The machine's memory, or its container's. */
        static final long PHYSICAL =
                ManagementFactory.getOperatingSystemMXBean() instanceof com.sun.management.OperatingSystemMXBean os
                        ? os.getTotalMemorySize()
                        : Runtime.getRuntime().maxMemory();

        @Override
        public @Nullable Slab allocate(long bytes) {
            Arena arena = Arena.ofShared();
            try {
                MemorySegment segment = device.placement.allocate(() -> arena.allocate(bytes, Sizes.ALIGNMENT));
                return new Slab(device, kind, segment.address(), bytes, segment, arena::close);
            } catch (OutOfMemoryError refused) {
                arena.close();
                return null;
            }
        }

        @Override
        public long capacity() {
            return PHYSICAL;
        }
    }
}
