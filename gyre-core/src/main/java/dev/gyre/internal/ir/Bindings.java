package dev.gyre.internal.ir;

import dev.gyre.GyreException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a {@link ClearExpression} may read.
 *
 * @param sizes by name, the value of each scalar input and the length of each array
 * @param counters the indexes of the enclosing loops, outermost first
 */
public record Bindings(Map<String, Long> sizes, List<Long> counters) {
    public Bindings {
        sizes = Map.copyOf(sizes);
        counters = List.copyOf(counters);
    }

    public static Bindings of(Map<String, Long> sizes) {
        return new Bindings(sizes, List.of());
    }

    /** These bindings, inside one more loop. */
    public Bindings enter(long index) {
        return new Bindings(
                sizes, Stream.concat(counters.stream(), Stream.of(index)).toList());
    }

    public long size(String name) {
        Long size = sizes.get(name);
        if (size == null) {
            throw new GyreException("the program depends on '" + name
                    + "': give a scalar's value, or an array's length, in cost(rows, sizes)");
        }
        return size;
    }
}
