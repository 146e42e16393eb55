package dev.gyre.server.jobs;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.server.api.Json;
import dev.gyre.server.api.Problem;
import dev.gyre.server.api.QueryStatus.State;
import dev.gyre.server.store.DataFolder;
import dev.gyre.server.store.Folders;
import dev.gyre.server.store.OwnerStore;
import dev.gyre.server.store.ServiceLimits;
import dev.gyre.server.store.Snapshot;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** All queries of a server. One that was accepted is on the disk, and a server that finds it unfinished runs it again. */
public final class QueryService implements Closeable {
    /** Computes a query's result. It ends soon after an interrupt. */
    public interface Runner {
        void run(
                QueryOrder order,
                Path request,
                Snapshot tables,
                OutputStream result,
                Progress progress,
                Consumer<String> notes)
                throws IOException;
    }

    /** A query that is found unfinished more often may be what stops the server. */
    private static final int RESTARTS = 2;

    private final ServiceLimits limits;
    private final Runner runner;
    private final Consumer<String> log;
    private final FairQueue<QueryJob> queue;
    private final List<Thread> workers = new ArrayList<>();

    /** By id, oldest first. */
    private final Map<String, QueryJob> jobs = new LinkedHashMap<>();

    private final Map<State, LongAdder> ended = Map.of(State.DONE, new LongAdder(), State.FAILED, new LongAdder());
    private final LongAdder nanoseconds = new LongAdder();
    private volatile boolean closed;

    public QueryService(DataFolder data, ServiceLimits limits, Runner runner, Consumer<String> log) throws IOException {
        this.limits = limits;
        this.runner = runner;
        this.log = log;
        queue = new FairQueue<>(Math.max(1, limits.workers() / 2));
        for (OwnerStore owner : data.owners()) {
            recover(owner);
        }
        while (workers.size() < limits.workers()) {
            workers.add(Thread.ofPlatform()
                    .name("gyre-query-" + workers.size())
                    .daemon()
                    .start(this::work));
        }
    }

    /** Stores a query and queues it. The length is what the client has announced, or 0. */
    public QueryJob submit(OwnerStore owner, QueryOrder order, InputStream request, long length) throws IOException {
        long limit = order.prepared() ? ServiceLimits.PREPARED_BYTES : ServiceLimits.SQL_BYTES;
        owner.quota().requireRoom(length, limit);
        QueryJob job = new QueryJob(UUID.randomUUID().toString(), owner, order);
        synchronized (this) {
            if (list(owner).stream()
                            .filter(other -> !other.status().state().isFinal())
                            .count()
                    >= limits.queue()) {
                throw new GyreException(
                        ErrorCode.BUSY,
                        "the limit on an owner's waiting and running queries is " + limits.queue()
                                + "; try again when one has ended");
            }
            jobs.put(job.id, job);
        }
        try {
            job.holdTables();
            Folders.create(QueryJob.folder(owner));
            owner.quota().write(job.file("request"), limit, request::transferTo);
            job.save(0, null);
        } catch (IOException | RuntimeException e) {
            synchronized (this) {
                jobs.remove(job.id);
            }
            job.end(Problem.of(cancelled()), Instant.now());
            job.deleteFiles();
            throw e;
        }
        queue.add(owner.name(), job);
        return job;
    }

    public synchronized List<QueryJob> list(OwnerStore owner) {
        return jobs.values().stream().filter(job -> job.owner.equals(owner)).toList();
    }

    /** Another owner's query is as absent as one that never was. */
    public synchronized QueryJob find(OwnerStore owner, String id) {
        QueryJob job = jobs.get(id);
        if (job == null || !job.owner.equals(owner)) {
            throw new GyreException(
                    ErrorCode.NOT_FOUND, "there is no such query: it was cancelled or deleted, or has expired");
        }
        return job;
    }

    /** Cancels a query that has not ended, and forgets it. A worker that has it deletes its files when it lets go. */
    public void delete(QueryJob job) throws IOException {
        boolean over;
        synchronized (this) {
            if (jobs.remove(job.id) == null) {
                return;
            }
            over = job.status().state().isFinal();
        }
        job.stop(cancelled());
        if (queue.remove(job.owner.name(), job)) {
            job.end(Problem.of(cancelled()), Instant.now());
            over = true;
        }
        if (over) {
            job.deleteFiles();
        }
    }

    /** Stops the queries that have run too long, and deletes results that are too old or too many. */
    public void expire(Instant now) throws IOException {
        Map<OwnerStore, Integer> kept = new HashMap<>();
        for (QueryJob job : all().reversed()) {
            State state = job.status().state();
            if (state == State.RUNNING && job.since().plus(limits.queryTime()).isBefore(now)) {
                job.stop(new GyreException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "the query was stopped: the limit on its time is "
                                + limits.queryTime().toSeconds() + " seconds"));
            } else if (state.isFinal()
                    && (kept.merge(job.owner, 1, Integer::sum) > ServiceLimits.KEPT_RESULTS
                            || job.since().plus(ServiceLimits.RESULT_TIME).isBefore(now))) {
                delete(job);
            }
        }
    }

    /** For a state that is not final, the queries that are in it. For a final one, all that have reached it since the start. */
    public long count(State state) {
        LongAdder total = ended.get(state);
        return total != null
                ? total.sum()
                : all().stream().filter(job -> job.status().state() == state).count();
    }

    /** The time that all queries have run. */
    public double seconds() {
        return nanoseconds.sum() / 1e9;
    }

    /** Stops the workers. Their queries stay on the disk, unfinished, for the next start. */
    @Override
    public void close() {
        closed = true;
        workers.forEach(Thread::interrupt);
        try {
            for (Thread worker : workers) {
                worker.join();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized List<QueryJob> all() {
        return List.copyOf(jobs.values());
    }

    private void work() {
        while (!closed) {
            try {
                QueryJob job = queue.take();
                try {
                    run(job);
                } finally {
                    queue.finished(job.owner.name());
                }
            } catch (InterruptedException _) {
                return;
            } catch (IOException | RuntimeException e) {
                GyreException _ = ServerFaults.refusal(e, log);
            }
        }
    }

    private void run(QueryJob job) throws IOException {
        long start = System.nanoTime();
        Problem failure = null;
        try {
            Snapshot tables = job.start();
            job.owner
                    .quota()
                    .write(
                            job.file("result"),
                            Long.MAX_VALUE,
                            out -> runner.run(job.order, job.file("request"), tables, out, job::report, job::note));
            job.leave();
        } catch (IOException | RuntimeException | VirtualMachineError | AssertionError e) {
            Optional<GyreException> stopped = job.leave();
            if (closed) {
                return;
            }
            failure = Problem.of(stopped.orElseGet(() -> ServerFaults.refusal(e, log)));
        }
        long took = System.nanoTime() - start;
        nanoseconds.add(took);
        Objects.requireNonNull(ended.get(failure == null ? State.DONE : State.FAILED))
                .increment();
        log.accept("query " + job.id + " owner=" + job.owner.name() + " outcome="
                + (failure == null ? "DONE" : failure.code()) + " ms=" + took / 1_000_000);
        try {
            if (failure != null) {
                job.save(0, failure);
            }
            job.owner.quota().delete(job.file("request"));
        } finally {
            synchronized (this) {
                job.end(failure, Instant.now());
                if (!jobs.containsKey(job.id)) {
                    job.deleteFiles();
                }
            }
        }
    }

    private void recover(OwnerStore owner) throws IOException {
        Path folder = Folders.create(QueryJob.folder(owner));
        Folders.deleteUnfinished(folder);
        List<Path> files = new ArrayList<>(Folders.list(folder));
        files.sort(Comparator.comparingLong(file -> file.toFile().lastModified()));
        List<Path> records = new ArrayList<>();
        for (Path file : files) {
            if (Folders.name(file).endsWith(".json")) {
                records.add(file);
            } else if (Files.exists(folder.resolve(id(file) + ".json"))) {
                owner.quota().count(file);
            } else {
                Files.delete(file);
            }
        }
        for (Path file : records) {
            QueryJob.Stored stored = Json.read(file.toString(), Files.readAllBytes(file), QueryJob.Stored.class);
            QueryJob job = new QueryJob(id(file), owner, stored.order());
            jobs.put(job.id, job);
            Path last = stored.error() != null ? file : job.file("result");
            if (Files.exists(last)) {
                job.end(stored.error(), Files.getLastModifiedTime(last).toInstant());
            } else {
                resume(job, stored.restarts() + 1);
            }
        }
    }

    private void resume(QueryJob job, int restarts) throws IOException {
        try {
            if (restarts > RESTARTS) {
                throw new GyreException(
                        ErrorCode.SERVER_FAILURE,
                        "the server stopped " + restarts + " times before this query ended, and gave it up");
            }
            job.holdTables();
            job.save(restarts, null);
            queue.add(job.owner.name(), job);
        } catch (GyreException e) {
            job.save(restarts, Problem.of(e));
            job.end(Problem.of(e), Instant.now());
        }
    }

    private static String id(Path file) {
        return Folders.name(file).replaceFirst("\\..*", "");
    }

    private static GyreException cancelled() {
        return new GyreException(ErrorCode.NOT_FOUND, "the query was cancelled");
    }
}
