package dev.gyre.sql.query.prepared;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;

/**
 * The table that a query was prepared for.
 *
 * @param names what the query's {@code FROM} may have called it
 * @param digest the SHA-256 of its schema, of the kind of key that made it, and of its files' sealed dictionaries, in hex
 * @param mostRows the query's sums have room for so many rows
 */
public record TableBinding(List<String> names, String digest, long mostRows) {
    /** A table with no dictionary may grow so many times, or be another of the same schema. */
    private static final long GROWTH = 1 << 16;

    private static final int DIGEST_BYTES = 32, MAX_NAMES = 1 << 16, MAX_NAME_BYTES = 1 << 12;

    static TableBinding of(List<String> names, Table table) throws IOException {

        return new TableBinding(names, digest(table), Math.multiplyExact(table.rows(), GROWTH));
    }

    private static String digest(Table table) throws IOException {
        MessageDigest digest = Dictionary.sha256();
        Schema schema = table.schema();
        digest.update((byte) (table.files().stream().anyMatch(TableFile::underPublicKey) ? 1 : 0));
        for (int i = 0; i < schema.size(); i++) {
            Column column = schema.column(i);
            String name = Names.fold(column.name()), declared = column.declaration();
            digest.update(
                    (name.length() + ":" + name + declared.length() + ":" + declared).getBytes(StandardCharsets.UTF_8));
            for (TableFile file : column.hasDictionary() ? table.files() : List.<TableFile>of()) {
                file.dictionary(i).addTo(digest);
            }
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    /** Refuses any other table. The name is the prepared query's. */
    void require(Table table, String name) throws IOException {
        if (!digest.equals(digest(table)) || table.rows() > mostRows) {
            throw new GyreException(
                    ErrorCode.INVALID_ARGUMENT,
                    name + " was prepared for another table than "
                            + table.files().getFirst().name()
                            + ", or for other files of it, or before rows were added; the key holder must prepare it again");
        }
    }

    void write(SectionWriter out) throws IOException {
        ClientPlanCodec.writeList(names, out, out::writeString);
        out.writeBytes(HexFormat.of().parseHex(digest));
        out.writeLong(mostRows);
    }

    static TableBinding read(SectionReader in) throws IOException {
        List<String> names = ClientPlanCodec.readList(
                "a table's names", MAX_NAMES, in, _ -> in.readString("a table's name", MAX_NAME_BYTES));
        if (names.isEmpty()) {
            throw in.damaged("a table has no name");
        }
        return new TableBinding(
                names,
                HexFormat.of().formatHex(in.readBytes("a table's digest", DIGEST_BYTES)),
                in.readLong("a table's rows", 0, Long.MAX_VALUE));
    }
}
