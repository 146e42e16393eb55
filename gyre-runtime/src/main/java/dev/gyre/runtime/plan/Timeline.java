package dev.gyre.runtime.plan;

import dev.gyre.runtime.Event;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The points in an execution's stream that its thread has yet to see the device pass. Passing one reports its progress
 * and hands over its download, so both happen in order, whenever that thread has reason to wait.
 */
final class Timeline {
    /** A download on its way to pinned memory; its consumer will write {@code target}, if that is known. */
    record Delivery(Span<?> pinned, @Nullable Span<?> target, Consumer<MemorySegment> consumer) {}

    private record Mark(
            long number, Event event, long units, @Nullable Delivery delivery) {}

    private static final double NANOS_AHEAD = 1e9;
    private static final int MARKS_AHEAD = 2;

    private final Stream stream;
    private final LongConsumer listener;
    private final Runnable cancellationCheck;
    private final Deque<Mark> marks = new ArrayDeque<>();
    private final AtomicLong done = new AtomicLong();
    private final long start = System.nanoTime();
    private long numbered;
    private long unitsAhead;
    private long progressMarksAhead;
    private long deliveryBytes;

    Timeline(Stream stream, LongConsumer listener, Runnable cancellationCheck) {
        this.stream = stream;
        this.listener = listener;
        this.cancellationCheck = cancellationCheck;
    }

    long done() {
        return done.get();
    }

    /** Marks the end of the work queued so far, and returns the mark's number, from 1. */
    long mark(long units) {
        unitsAhead = Math.addExact(unitsAhead, units);
        progressMarksAhead += Long.signum(units);
        marks.add(new Mark(++numbered, stream.record(), units, null));
        return numbered;
    }

    /** Takes over the delivery's pinned span. */
    void deliver(Delivery delivery) {
        marks.add(new Mark(++numbered, stream.record(), 0, delivery));
        deliveryBytes += delivery.pinned().bytes();
    }

    /** Waits for the marks up to this number. */
    void reach(long number) {
        while (!marks.isEmpty() && marks.element().number() <= number) {
            pass();
        }
    }

    /** Passes the marks that the device has, and waits while more than a second's work, at the rate so far, is queued. */
    void pace() {
        while (!marks.isEmpty() && (isFarAhead() || marks.element().event().isDone())) {
            pass();
        }
    }

    private boolean isFarAhead() {
        return progressMarksAhead > MARKS_AHEAD && unitsAhead > done() * NANOS_AHEAD / (System.nanoTime() - start + 1);
    }

    /** Waits until downloads hold at most this much pinned memory. */
    void limitDeliveries(long bytes) {
        while (deliveryBytes > Math.max(0, bytes)) {
            pass();
        }
    }

    /** Waits for the downloads that will write any of {@code span}. */
    void deliverInto(Span<?> span) {
        if (deliveryBytes == 0 || !span.isHostAccessible()) {
            return;
        }
        long last = 0;
        for (Mark mark : marks) {
            Span<?> target = mark.delivery() == null ? null : mark.delivery().target();
            last = target != null && target.overlaps(span) ? mark.number() : last;
        }
        reach(last);
    }

    private void pass() {
        cancellationCheck.run();
        marks.element().event().synchronize();
        Mark mark = marks.remove();
        Delivery delivery = mark.delivery();
        if (delivery != null) {
            try {
                delivery.consumer().accept(delivery.pinned().segment());
            } finally {
                free(delivery);
            }
        }
        if (mark.units() > 0) {
            unitsAhead -= mark.units();
            progressMarksAhead--;
            listener.accept(done.addAndGet(mark.units()));
        }
    }

    private void free(Delivery delivery) {
        deliveryBytes -= delivery.pinned().bytes();
        stream.device().pinned().free(delivery.pinned());
    }

    /** Drops what a failed run will never deliver. */
    void discard() {
        for (Mark mark; (mark = marks.poll()) != null; ) {
            if (mark.delivery() != null) {
                free(mark.delivery());
            }
        }
    }
}
