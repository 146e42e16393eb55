package dev.gyre.server.jobs;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.AtomicFile;
import dev.gyre.server.api.Json;
import dev.gyre.server.api.Problem;
import dev.gyre.server.api.QueryStatus;
import dev.gyre.server.api.QueryStatus.State;
import dev.gyre.server.store.OwnerStore;
import dev.gyre.server.store.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One query, from its arrival until it is deleted. On the disk it is {@code ID.request}, then {@code ID.json}, which
 * makes it exist, and at last {@code ID.result}.
 */
public final class QueryJob {
    /**
     * The content of {@code ID.json}.
     *
     * @param restarts how often a server has started and found the query unfinished
     */
    record Stored(QueryOrder order, int restarts, @Nullable Problem error) {}

    final String id;
    final OwnerStore owner;
    final QueryOrder order;

    private final CountDownLatch ended = new CountDownLatch(1);
    private final List<String> notes = new ArrayList<>();
    private State state = State.QUEUED;
    private Instant since = Instant.now();
    private long done;
    private long total;
    private @Nullable Problem error;
    private @Nullable Snapshot snapshot;
    private @Nullable Thread worker;
    private @Nullable GyreException stopped;

    QueryJob(String id, OwnerStore owner, QueryOrder order) {
        this.id = id;
        this.owner = owner;
        this.order = order;
    }

    static Path folder(OwnerStore owner) {
        return owner.folder().resolve("queries");
    }

    public synchronized QueryStatus status() {
        return new QueryStatus(id, state, done, total, List.copyOf(notes), error);
    }

    /** The status as soon as the query has ended, or else after this long. */
    public QueryStatus await(Duration longest) throws InterruptedException {
        boolean _ = ended.await(longest.toMillis(), TimeUnit.MILLISECONDS);
        return status();
    }

    /** The file of the result. */
    public synchronized Path result() {
        if (state != State.DONE) {
            throw error != null
                    ? error.exception()
                    : new GyreException(ErrorCode.IN_USE, "the query has not ended yet");
        }
        return file("result");
    }

    Path file(String extension) {
        return folder(owner).resolve(id + "." + extension);
    }

    void save(int restarts, @Nullable Problem failure) throws IOException {
        AtomicFile.replaceSecret(file("json"), out -> out.write(Json.write(new Stored(order, restarts, failure))));
    }

    /** Keeps the tables as they are now until the query ends. */
    synchronized void holdTables() {
        snapshot = owner.snapshot(order.versions());
    }

    /** Gives the query to this thread, which {@link #stop} interrupts until it calls {@link #leave}. */
    synchronized Snapshot start() {
        if (stopped != null) {
            throw stopped;
        }
        state = State.RUNNING;
        since = Instant.now();
        worker = Thread.currentThread();
        return Objects.requireNonNull(snapshot);
    }

    /** Clears any interrupt that was meant for this query, and gives the reason for it. */
    synchronized Optional<GyreException> leave() {
        worker = null;
        Thread.interrupted();
        return Optional.ofNullable(stopped);
    }

    synchronized void stop(GyreException reason) {
        stopped = reason;
        if (worker != null) {
            worker.interrupt();
        }
    }

    synchronized void report(long done, long total) {
        this.done = done;
        this.total = total;
    }

    synchronized void note(String note) {
        notes.add(note);
    }

    /** When it came into its state. */
    synchronized Instant since() {
        return since;
    }

    synchronized void end(@Nullable Problem failure, Instant when) throws IOException {
        error = failure;
        state = failure == null ? State.DONE : State.FAILED;
        since = when;
        ended.countDown();
        try (Snapshot _ = snapshot) {
            snapshot = null;
        }
    }

    void deleteFiles() throws IOException {
        Files.deleteIfExists(file("json"));
        owner.quota().delete(file("request"));
        owner.quota().delete(file("result"));
    }
}
