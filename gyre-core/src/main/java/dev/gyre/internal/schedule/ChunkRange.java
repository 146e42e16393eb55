package dev.gyre.internal.schedule;

import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.runtime.plan.Variable;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Consecutive chunks of one length. */
public record ChunkRange(long firstRow, long chunkRows, long chunks) {
    /** A loop over the chunks. {@code body} is given the first row of the chunk at hand. */
    public Thunk loop(Function<Scalar, Thunk> body) {
        Variable chunk = Variable.named("chunk");
        return Thunk.repeat(
                chunk, Scalar.of(chunks), body.apply(chunk.times(chunkRows).plus(firstRow)));
    }

    /** A loop for each range, one after another. */
    public static Thunk loops(List<ChunkRange> ranges, BiFunction<ChunkRange, Scalar, Thunk> body) {
        return Thunk.sequence(ranges.stream()
                .map(range -> range.loop(firstRow -> body.apply(range, firstRow)))
                .toList());
    }

    public LongStream firstRows() {
        return LongStream.range(0, chunks).map(chunk -> firstRow + chunk * chunkRows);
    }
}
