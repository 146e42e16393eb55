package dev.gyre.sql.table;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.container.IoFunction;
import dev.gyre.container.KeyId;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** One or more files of equal schema under one key, as one table. Each {@linkplain TableFile#segments segment} has dictionaries of its own. */
public final class Table implements Closeable {

    private final List<TableFile> files;
    private final int[] origins;

    private Table(List<TableFile> files) {
        this.files = files.stream().flatMap(file -> file.segments().stream()).toList();
        this.origins = IntStream.range(0, files.size())
                .flatMap(index -> files.get(index).segments().stream().mapToInt(_ -> index))
                .toArray();
    }

    public static Table open(List<Path> paths) throws IOException {
        return open(paths, TableFile::open);
    }

    /** Opens files that lie anywhere. Refuses two that share rows, as a file and its copy do. */
    public static <T> Table open(List<T> paths, IoFunction<T, TableFile> opener) throws IOException {
        if (paths.isEmpty()) {
            throw new GyreException("a table needs at least one file");
        }
        List<TableFile> files = new ArrayList<>();
        Map<UUID, TableFile> batches = new HashMap<>();
        try {
            for (T path : paths) {
                files.add(opener.apply(path));
                requireAlike(files.getFirst(), files.getLast());
                for (RowBatch batch : files.getLast().batches()) {
                    TableFile earlier = batches.put(batch.id(), files.getLast());
                    if (earlier != null) {
                        throw shareRows(earlier.name(), files.getLast().name());
                    }
                }
            }
        } catch (IOException | RuntimeException e) {
            new Table(files).close();
            throw e;
        }
        return new Table(files);
    }

    private static GyreException givenTwice(String file) {
        return new GyreException(
                ErrorCode.ALREADY_EXISTS, file + " is given twice, so its rows would count twice; name it once");
    }

    private static GyreException shareRows(String one, String other) {
        return one.equals(other)
                ? givenTwice(one)
                : new GyreException(
                        ErrorCode.ALREADY_EXISTS,
                        one + " and " + other
                                + " are copies of one table, whose rows would count twice; name only one");
    }

    /** Refuses a file that cannot be part of the same table as the first. Names match without regard to case. */
    public static void requireAlike(TableFile first, TableFile other) {
        other.keyId().require(first.keyId(), other.name(), first.name());
        if (other.schema().size() != first.schema().size()) {
            throw unlike(
                    first,
                    other.name() + " has " + other.schema().size() + " columns, but " + first.name() + " has "
                            + first.schema().size());
        }
        for (int i = 0; i < first.schema().size(); i++) {
            Column a = first.schema().column(i);
            Column b = other.schema().column(i);
            if (!Names.fold(a.name()).equals(Names.fold(b.name()))
                    || !a.declaration().equals(b.declaration())) {
                throw unlike(
                        first,
                        "column " + (i + 1) + " is " + b.name() + " " + b.declaration() + " in " + other.name()
                                + ", but " + a.name() + " " + a.declaration() + " in " + first.name());
            }
        }
    }

    private static GyreException unlike(TableFile first, String reason) {
        return new GyreException(
                ErrorCode.TYPE_MISMATCH,
                reason,
                Remedy.of("encrypt all parts of a table alike", Remedy.Setting.SCHEMA, first.name()));
    }

    /** For each of the {@link #files}, the one of these, which are in the order of opening, that it is a segment of. */
    public <T> List<T> origins(List<T> paths) {
        return IntStream.of(origins).mapToObj(paths::get).toList();
    }

    /** The segments of all the files, in order. A query treats each as a file. */
    public List<TableFile> files() {
        return files;
    }

    public Schema schema() {
        return files.getFirst().schema();
    }

    public KeyId keyId() {
        return files.getFirst().keyId();
    }

    public long rows() {
        return files.stream().mapToLong(TableFile::rows).sum();
    }

    @Override
    public void close() throws IOException {
        for (TableFile file : files) {
            file.close();
        }
    }
}
