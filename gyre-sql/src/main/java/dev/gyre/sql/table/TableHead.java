package dev.gyre.sql.table;

import dev.gyre.container.SectionLink;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The section of a table file that describes the table, and links to the other sections.
 *
 * <p>The file has, for each dictionary, a section of sealed words and one of encrypted hashes. Then for each row group
 * it has a section a column, followed by a directory of links to them. So the head grows by 44 bytes a group, and any
 * column of any group can be read and authenticated by itself. Format 1 has offsets in place of links, and no batches.
 *
 * <p>An append writes the same again for the new rows alone, with a link to the head before it.
 *
 * @param dictionaries by column
 * @param confirmed whether the owner chose the clear columns, and did not just take them over from another's file
 * @param previous the head that the file had before this append
 */
record TableHead(
        Schema schema,
        List<ColumnEncoding> encodings,
        Map<Integer, DictionaryEntry> dictionaries,
        List<GroupEntry> groups,
        List<RowBatch> batches,
        boolean confirmed,
        @Nullable SectionLink previous) {
    private static final int FINGERPRINT_BYTES = 32;

    record DictionaryEntry(int size, SectionLink sealed, SectionLink hashes) {}

    record GroupEntry(int rows, SectionLink directory) {}

    void write(SectionWriter out) throws IOException {
        SchemaCodec.write(schema, encodings, out);
        for (int column = 0; column < schema.size(); column++) {
            if (schema.column(column).hasDictionary()) {
                DictionaryEntry entry = dictionary(column);
                out.writeInt(entry.size());
                entry.sealed().write(out);
                entry.hashes().write(out);
            }
        }
        out.writeInt(groups.size());
        for (GroupEntry group : groups) {
            out.writeInt(group.rows());
            group.directory().write(out);
        }
        out.writeInt(batches.size());
        for (RowBatch batch : batches) {
            out.writeLong(batch.id().getMostSignificantBits());
            out.writeLong(batch.id().getLeastSignificantBits());
            out.writeLong(batch.rows());
            out.writeBytes(HexFormat.of().parseHex(batch.fingerprint()));
        }
        out.writeBoolean(confirmed);
        out.writeBoolean(previous != null);
        if (previous != null) {
            previous.write(out);
        }
    }

    /** A file of format 1 is one batch, whose id is the file's salt. */
    static TableHead read(SectionReader in, int version, long salt) throws IOException {
        List<ColumnEncoding> encodings = new ArrayList<>();
        Schema schema = SchemaCodec.read(in, version, encodings);
        Map<Integer, DictionaryEntry> dictionaries = new HashMap<>();
        for (int column = 0; column < schema.size(); column++) {
            if (schema.column(column).hasDictionary()) {
                int capacity = ((ColumnType.Text) schema.column(column).type()).capacity();
                int size = in.readInt("a dictionary's size", 2, capacity);
                if (Integer.bitCount(size) != 1) {
                    throw in.damaged("a dictionary's size is not a power of two");
                }
                dictionaries.put(
                        column,
                        new DictionaryEntry(
                                size, readLink(in, version, "a dictionary"), readLink(in, version, "its hashes")));
            }
        }
        List<GroupEntry> groups = readGroups(in, version);
        long rows = groups.stream().mapToLong(GroupEntry::rows).sum();
        List<RowBatch> batches = version > 1
                ? readBatches(in, rows)
                : rows == 0 ? List.of() : List.of(new RowBatch(new UUID(salt, 0), rows, ""));
        boolean confirmed = version > 1 && in.readBoolean("whether the clear columns are confirmed");
        SectionLink previous = version > 1 && in.readBoolean("whether there is an earlier head")
                ? SectionLink.read(in, "the earlier head")
                : null;
        return new TableHead(schema, encodings, dictionaries, groups, batches, confirmed, previous);
    }

    /** Whether this head, which lies at an offset, can be the one that {@code later} was appended to. */
    boolean precedes(TableHead later, long offset) {
        return schema.equals(later.schema)
                && encodings.equals(later.encodings)
                && !later.groups.isEmpty()
                && offset < later.groups.getFirst().directory().offset()
                && (groups.isEmpty() || groups.getLast().directory().offset() < offset);
    }

    private static List<GroupEntry> readGroups(SectionReader in, int version) throws IOException {
        int count = in.readInt("the number of row groups", 0, Integer.MAX_VALUE);
        in.requireRoom("the list of row groups", count, Integer.BYTES + Long.BYTES);
        List<GroupEntry> groups = new ArrayList<>();
        for (long previous = 0; groups.size() < count; ) {
            int rows = in.readInt("a row group's row count", 1, Limits.GROUP_ROWS);
            SectionLink directory = readLink(in, version, "a row group");
            if (directory.offset() <= previous) {
                throw in.damaged("a row group's offset does not rise, so its rows could count twice");
            }
            previous = directory.offset();
            groups.add(new GroupEntry(rows, directory));
        }
        return groups;
    }

    private static List<RowBatch> readBatches(SectionReader in, long rows) throws IOException {
        int count = in.readInt("the number of batches", 0, Integer.MAX_VALUE);
        List<RowBatch> batches = new ArrayList<>();
        long left = rows;
        while (batches.size() < count) {
            batches.add(new RowBatch(
                    new UUID(in.readLong("a batch's id"), in.readLong("a batch's id")),
                    in.readLong("a batch's row count", 1, left),
                    HexFormat.of().formatHex(in.readBytes("a batch's fingerprint", FINGERPRINT_BYTES))));
            left -= batches.getLast().rows();
        }
        if (left != 0) {
            throw in.damaged("the batches have fewer rows than the row groups");
        }
        return List.copyOf(batches);
    }

    static SectionLink readLink(SectionReader in, int version, String to) throws IOException {
        return version == 1 ? SectionLink.withoutDigest(in.readLong("the offset of " + to)) : SectionLink.read(in, to);
    }

    DictionaryEntry dictionary(int column) {
        return Objects.requireNonNull(dictionaries.get(column), "the column has no dictionary");
    }
}
