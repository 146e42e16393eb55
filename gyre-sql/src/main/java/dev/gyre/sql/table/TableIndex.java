package dev.gyre.sql.table;

import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The last section of a table file, which says where the others are.
 *
 * <p>The file has, for each dictionary, a section of sealed words and one of encrypted hashes. Then for each row group
 * it has a section a column, followed by a directory of their offsets. So the index grows by 12 bytes a group, and any
 * column of any group can be read by itself.
 *
 * @param dictionaries by column
 */
record TableIndex(Schema schema, Map<Integer, DictionaryEntry> dictionaries, List<GroupEntry> groups) {
    record DictionaryEntry(int size, long sealedOffset, long hashesOffset) {}

    record GroupEntry(int rows, long directoryOffset) {}

    void write(SectionWriter out) throws IOException {
        SchemaCodec.write(schema, out);
        for (int column = 0; column < schema.size(); column++) {
            if (schema.column(column).hasDictionary()) {
                DictionaryEntry entry = dictionary(column);
                out.writeInt(entry.size());
                out.writeLong(entry.sealedOffset());
                out.writeLong(entry.hashesOffset());
            }
        }
        out.writeInt(groups.size());
        for (GroupEntry group : groups) {
            out.writeInt(group.rows());
            out.writeLong(group.directoryOffset());
        }
    }

    static TableIndex read(SectionReader in) throws IOException {
        Schema schema = SchemaCodec.readSchema(in);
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
                                size, in.readLong("a dictionary's offset"), in.readLong("the offset of its hashes")));
            }
        }
        int count = in.readInt("the number of row groups", 0, Integer.MAX_VALUE);
        in.requireRoom("the list of row groups", count, Integer.BYTES + Long.BYTES);
        List<GroupEntry> groups = new ArrayList<>();
        long previous = 0;
        for (int i = 0; i < count; i++) {
            int rows = in.readInt("a row group's row count", 1, Limits.GROUP_ROWS);
            // Offsets rise, so that no group can be counted twice.
            previous = in.readLong("a row group's offset", previous + 1, Long.MAX_VALUE - 1);
            groups.add(new GroupEntry(rows, previous));
        }
        return new TableIndex(schema, dictionaries, groups);
    }

    DictionaryEntry dictionary(int column) {
        return Objects.requireNonNull(dictionaries.get(column), "the column has no dictionary");
    }
}
