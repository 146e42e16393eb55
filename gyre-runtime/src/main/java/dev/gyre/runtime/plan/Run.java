package dev.gyre.runtime.plan;

import static dev.gyre.runtime.ElementType.BYTE;
import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.Event;
import dev.gyre.runtime.Pool;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The state of one execution: its streams, its temporaries and its predicate slot. One thread drives it. */
final class Run {
    /** A staged buffer's copy in use, and the end of all work on the other. */
    private record Turn(int copy, Event otherIdle) {}

    final Stream stream;
    final Timeline timeline;

    private final Plan plan;
    private final Arguments arguments;
    private final @Nullable Event after;
    private final Scratch scratch;
    private final Map<Buffer<?>, Turn> turns = new HashMap<>();
    private @Nullable Stream uploads;
    private @Nullable Event started;
    private @Nullable Span<Long> slot;
    private Span<Byte> temporaries = Span.of(new byte[0]);
    private volatile boolean cancelled;

    Run(Plan plan, Device device, @Nullable Event after, Arguments arguments) {
        this.plan = plan;
        this.arguments = arguments;
        this.after = after;
        stream = device.stream();
        try {
            arguments.spans.values().forEach(stream::uses);
            scratch = stream.scratch();
        } catch (RuntimeException e) {
            stream.close();
            throw e;
        }
        timeline = new Timeline(stream, arguments.listener, this::requireNotCancelled);
    }

    void execute() {
        try {
            if (after != null) {
                stream.await(after);
            }
            temporaries = scratch.allocate(BYTE, plan.peakBytes());
            started = stream.record();
            Frame frame = new Frame(this);
            for (Map.Entry<Variable, Long> parameter : arguments.values.entrySet()) {
                frame = frame.with(parameter.getKey(), parameter.getValue());
            }
            plan.root.run(frame);
            timeline.reach(timeline.mark(0));
        } catch (RuntimeException | Error e) {
            stream.abort(e);
            // A cancellation surfaces as whatever it broke, and so does the device's closing.
            if (cancelled || stream.device().isClosed()) {
                throw cancellation();
            }
            throw e;
        } finally {
            if (uploads != null) {
                uploads.close();
            }
            stream.close();
            timeline.discard();
            scratch.close();
        }
    }

    void cancel() {
        cancelled = true;
        stream.abort(cancellation());
    }

    void requireNotCancelled() {
        if (cancelled || Thread.currentThread().isInterrupted()) {
            throw cancellation();
        }
    }

    private CancellationException cancellation() {
        Device device = stream.device();
        return new CancellationException(
                "the run was cancelled" + (device.isClosed() ? ": " + device.name() + " was closed" : ""));
    }

    /** The span of an argument or a temporary. */
    Span<?> base(Buffer<?> buffer) {
        BufferLayout.Place place = plan.layout.places().get(buffer);
        if (place != null) {
            Turn turn = turns.get(buffer);
            long offset = place.offset() + (turn == null ? 0 : turn.copy() * place.stride());
            return temporaries.slice(offset, buffer.type().bytes(place.count())).as(buffer.type());
        }
        Span<?> span = arguments.spans.get(buffer);
        if (span == null) {
            throw new IllegalArgumentException("no span was given for " + buffer);
        }
        return span;
    }

    /** Waits for the queued work, and returns the bytes of one element. */
    <T> MemorySegment read(Span<T> element) {
        if (slot == null) {
            slot = scratch.pinned(LONG, 1);
        }
        stream.copy(element, slot.as(element.type()).slice(0, 1));
        timeline.reach(timeline.mark(0));
        return slot.segment();
    }

    /** Whether the plan itself may write this host memory, so that reading it cannot run ahead. */
    boolean mayBeWritten(Span<?> span) {
        return arguments.spans.entrySet().stream()
                .anyMatch(given -> plan.written.contains(given.getKey())
                        && given.getValue().overlaps(span));
    }

    /**
     * Turns a staged buffer to its other copy, and fills that by the upload stream. The upload waits only for the work
     * that used that copy, queued before the previous turn, unless {@code inOrder}.
     */
    <T> void uploadStaged(Frame frame, Buffer<T> target, boolean inOrder, BiConsumer<Stream, Span<T>> upload) {
        if (uploads == null) {
            uploads = stream.device().stream();
        }
        Turn last = turns.getOrDefault(target.root(), new Turn(0, Objects.requireNonNull(started)));
        Event now = stream.record();
        turns.put(target.root(), new Turn(1 - last.copy(), now));
        Span<T> span = frame.resolve(target);
        if (inOrder) {
            // A GPU's stream reads ordinary host memory when the copy is queued.
            timeline.reach(timeline.mark(0));
        }
        uploads.await(last.otherIdle());
        upload.accept(uploads, span);
        stream.await(uploads.record());
    }

    /** Queues a copy to pinned memory, for {@code consumer} to have later; it will write {@code target}, if any. */
    <T> void download(Span<T> source, @Nullable Span<?> target, Consumer<MemorySegment> consumer) {
        Pool pinned = stream.device().pinned();
        timeline.limitDeliveries(pinned.limit() / 4 - source.bytes());
        Span<T> copy = pinned.allocate(source.type(), source.count());
        try {
            stream.copy(source, copy);
            timeline.deliver(new Timeline.Delivery(copy, target, consumer));
        } catch (RuntimeException e) {
            pinned.free(copy);
            throw e;
        }
    }
}
