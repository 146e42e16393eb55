package dev.gyre.server.api;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.container.ReadOnlyChannel;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A table without its rows: the parts of its files that preparing a query reads, which are the heads and the sealed
 * dictionaries. They are the files' own bytes at their own offsets, so the owner authenticates them as they would the files.
 *
 * <p>For each file it has the file's length, the number of parts, and each part's offset, length and bytes.
 */
public final class TableOutline {
    /** The most that a client reads. */
    public static final int MAX_BYTES = 1 << 30;

    private record Excerpt(long size, TreeMap<Long, byte[]> parts) {}

    private final String name;
    private final List<Excerpt> files = new ArrayList<>();

    /** Reads what {@link #write} wrote for each of a table's files. */
    public TableOutline(String name, byte[] bytes) {
        this.name = name;
        try {
            for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
                files.add(new Excerpt(in.getLong(), new TreeMap<>()));
                for (int left = in.getInt(); left > 0; left--) {
                    long offset = in.getLong();
                    byte[] part = new byte[Math.clamp(in.getInt(), 0, in.remaining())];
                    in.get(part);
                    files.getLast().parts().put(offset, part);
                }
            }
        } catch (BufferUnderflowException e) {
            throw new GyreException(ErrorCode.DAMAGED_FILE, "the server's outline of " + name + " is cut short", e);
        }
    }

    /** Writes the outline of one file, by noting what is read when it and its dictionaries are opened. */
    public static void write(Path path, OutputStream stream) throws IOException {
        TreeMap<Long, byte[]> parts = new TreeMap<>();
        try (FileChannel whole = FileChannel.open(path);
                TableFile file = TableFile.open("the table", new ReadOnlyChannel(whole.size(), (into, offset) -> {
                    int start = into.position();
                    byte[] part = new byte[Math.max(0, whole.read(into, offset))];
                    into.get(start, part);
                    parts.merge(offset, part, (a, b) -> a.length > b.length ? a : b);
                }))) {
            if (file.version() == 1 && file.underPublicKey()) {
                // Opening that format reads a column's first rows.
                throw new GyreException(
                        ErrorCode.NOT_PERMITTED,
                        "a contributor's file is from release 0.1, and its outline would hold their rows; only gyre sql can query it",
                        Remedy.of("send SQL that the server reads", Remedy.Setting.PLAIN));
            }
            for (TableFile segment : file.segments()) {
                for (int column = 0; column < file.schema().size(); column++) {
                    if (file.schema().column(column).hasDictionary()) {
                        segment.dictionary(column);
                    }
                }
            }
            DataOutputStream out = new DataOutputStream(stream);
            out.writeLong(whole.size());
            out.writeInt(parts.size());
            for (Map.Entry<Long, byte[]> part : parts.entrySet()) {
                out.writeLong(part.getKey());
                out.writeInt(part.getValue().length);
                out.write(part.getValue());
            }
        }
    }

    /** The table, for the caller to close. Reading a row of it fails. Any number of threads may open it at once. */
    public Table open() throws IOException {
        return Table.open(
                files,
                file -> TableFile.open(
                        "file " + (files.indexOf(file) + 1) + " of " + name,
                        new ReadOnlyChannel(file.size(), (into, offset) -> {
                            for (Map.Entry<Long, byte[]> part : file.parts()
                                    .headMap(offset, true)
                                    .descendingMap()
                                    .entrySet()) {
                                long skipped = offset - part.getKey();
                                if (skipped >= 0 && skipped < part.getValue().length) {
                                    into.put(
                                            part.getValue(),
                                            (int) skipped,
                                            Math.min(into.remaining(), part.getValue().length - (int) skipped));
                                    return;
                                }
                            }
                        })));
    }
}
