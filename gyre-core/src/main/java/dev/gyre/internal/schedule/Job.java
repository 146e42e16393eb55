package dev.gyre.internal.schedule;

/**
 * Work that the {@link Scheduler} can run: it states its keys, its bytes and its cost, and gives its thunks.
 *
 * @param <R> a piece of the result
 */
public interface Job<R> extends Workload, ChunkThunks<R> {}
