package dev.gyre.runtime.plan;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds when each temporary holds something that matters, as an interval of steps in program order.
 *
 * <p>A loop can carry a value from its end to its start, so a use inside one makes the interval cover it. The exception
 * is a temporary that is overwritten first, by a step that runs whenever any of its other uses do: loops round that step
 * carry nothing.
 */
final class Liveness {
    /** The steps from {@code first} to {@code last}, inclusive. */
    record Interval(long first, long last) {
        boolean meets(Interval other) {
            return first <= other.last && other.first <= last;
        }
    }

    /** A loop or a branch. */
    private static final class Region {
        final @Nullable Region outer;
        final boolean loops;
        final long first;
        long last = Long.MAX_VALUE;

        Region(@Nullable Region outer, boolean loops, long first) {
            this.outer = outer;
            this.loops = loops;
            this.first = first;
        }
    }

    private record Use(long step, Region region, boolean overwrites) {}

    private final Map<Buffer<?>, List<Use>> uses = new LinkedHashMap<>();
    private final Set<Buffer<?>> written = new HashSet<>();
    private Region region = new Region(null, false, 0);
    private long step;

    /** Starts the next step. The buffers of one step are all live together. */
    void step() {
        step++;
    }

    void read(Buffer<?> buffer) {
        use(buffer, false);
    }

    void update(Buffer<?> buffer) {
        written.add(buffer.root());
        use(buffer, false);
    }

    void overwrite(Buffer<?> buffer) {
        written.add(buffer.root());
        use(buffer, true);
    }

    void evaluate(Scalar scalar) {
        step();
        scalar.buffers().forEach(this::read);
    }

    private void use(Buffer<?> buffer, boolean overwrites) {
        if (buffer.origin instanceof Buffer.Origin.Slice slice) {
            slice.first().buffers().forEach(this::read);
            slice.count().buffers().forEach(this::read);
            read(slice.parent());
        } else {
            uses.computeIfAbsent(buffer, _ -> new ArrayList<>()).add(new Use(step, region, overwrites));
        }
    }

    void region(boolean loops, Runnable contents) {
        Region outer = region;
        Region inner = new Region(outer, loops, ++step);
        region = inner;
        contents.run();
        inner.last = step;
        region = outer;
    }

    /** The arguments and temporaries that some thunk may write. */
    Set<Buffer<?>> written() {
        return Set.copyOf(written);
    }

    /** Every argument and temporary that is used, in order of first use. */
    Map<Buffer<?>, Interval> intervals() {
        Map<Buffer<?>, Interval> intervals = new LinkedHashMap<>();
        // An upload into a staged buffer runs beside earlier steps, so it shares memory with nothing.
        uses.forEach((buffer, all) ->
                intervals.put(buffer, buffer.isStaged() ? new Interval(0, Long.MAX_VALUE) : interval(all)));
        return intervals;
    }

    private static Interval interval(List<Use> all) {
        Use start = all.getFirst();
        long first = start.step();
        long last = all.getLast().step();
        Region home = start.overwrites() && last <= start.region().last ? start.region() : null;
        for (Use use : all) {
            for (Region around = use.region(); around != null && !around.equals(home); around = around.outer) {
                if (around.loops) {
                    first = Math.min(first, around.first);
                    last = Math.max(last, around.last);
                }
            }
        }
        return new Interval(first, last);
    }
}
