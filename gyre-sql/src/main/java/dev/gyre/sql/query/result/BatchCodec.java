package dev.gyre.sql.query.result;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.NamedOutput;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.spi.Keys;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.table.TableFile;
import dev.gyre.tfhe.scan.Total;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a {@link Batch}: its file and row count, its totals, and then each column behind a byte that gives
 * its form. Version 1 has no totals, and only the first two forms.
 */
public final class BatchCodec {

    private static final int CLEAR = 0;

    private static final int SECRET = 1;
    private static final int FIELDS = 2;
    private static final int ABSENT = 3;
    private static final int FEW_ROWS = 4;

    private BatchCodec() {}

    /**
     * Writes batches as a file of their own, for a table's query to pass between machines. It has a section for each
     * batch, which starts with a true flag, and a last one with a false flag.
     */
    public static void writeFile(String name, OutputStream out, TableFile table, Engine engine, Batch.Source batches)
            throws IOException {
        ContainerWriter container = new ContainerWriter(
                new NamedOutput(name, out),
                FileKind.PARTIAL_RESULT,
                table.keyId().and(Keys.id(engine)));
        batches.forEach(batch -> container.section(section -> {
            section.writeBoolean(true);
            write(batch, section);
        }));
        container.finish(container.section(section -> section.writeBoolean(false)));
    }

    /** Gives the batches of such a file in order, holding one at a time. Each has so many columns. */
    public static void readFile(String name, InputStream in, int columns, Batch.Sink sink) throws IOException {
        ContainerReader container = ContainerReader.of(name, in, FileKind.PARTIAL_RESULT);
        boolean more = true;
        while (more) {
            more = container.section(section -> {
                boolean batch = section.readBoolean("whether a batch follows");
                if (batch) {
                    sink.accept(read(columns, container.header().version(), section));
                }
                return batch;
            });
        }
        container.finish();
    }

    static void write(Batch batch, SectionWriter out) throws IOException {
        out.writeInt(batch.file());
        out.writeInt(batch.rows());
        out.writeInt(batch.totals().size());
        for (Total total : batch.totals()) {
            out.writeBytes(total.toBytes());
        }
        for (Batch.Vector column : batch.columns()) {
            switch (column) {
                case Batch.Secret secret -> {
                    out.writeByte(SECRET);
                    Ciphertexts.write(secret.values(), out);
                }
                case Batch.Clear clear -> {
                    out.writeByte(CLEAR);
                    for (Object value : clear.values()) {
                        ClientPlanCodec.writeValue(value, out);
                    }
                }
                case TotalFields fields -> {
                    out.writeByte(FIELDS);
                    TotalFieldsCodec.write(fields, out);
                }
                case FewRows few -> {
                    out.writeByte(FEW_ROWS);
                    few.write(out);
                }
                case Batch.Absent _ -> out.writeByte(ABSENT);
            }
        }
    }

    static Batch read(int columns, int version, SectionReader in) throws IOException {
        int file = in.readInt("a batch's file", 0, Integer.MAX_VALUE);
        int rows = in.readInt("a batch's row count", 1, Batch.MAX_ROWS);
        List<Total> totals = new ArrayList<>();
        for (int left = version == 1 ? 0 : in.readInt("a batch's totals", 0, Integer.MAX_VALUE); left > 0; left--) {
            byte[] stored = in.readBytes("a total", Total.STORED_BYTES);
            if (stored.length != Total.STORED_BYTES && stored.length != Total.SHORT_BYTES) {
                throw in.damaged("a total is cut short");
            }
            totals.add(Total.fromBytes(stored));
        }
        List<Batch.Vector> vectors = new ArrayList<>();
        while (vectors.size() < columns) {
            vectors.add(
                    switch (in.readByte("a column's form")) {
                        case CLEAR -> readClear(rows, in);
                        case SECRET -> readSecret(rows, in);
                        case FIELDS -> TotalFieldsCodec.read(rows, totals.size(), in);
                        case FEW_ROWS -> FewRows.read(rows, totals.size(), in);
                        case ABSENT -> Batch.ABSENT;
                        default -> throw in.damaged("a column is of no known form");
                    });
        }
        return new Batch(file, rows, vectors, totals);
    }

    private static Batch.Vector readSecret(int rows, SectionReader in) throws IOException {
        Ciphertext values = Ciphertexts.read(in);
        if (values.rows() != rows) {
            throw in.damaged("a column has " + values.rows() + " rows in a batch of " + rows);
        }
        return new Batch.Secret(values);
    }

    private static Batch.Vector readClear(int rows, SectionReader in) throws IOException {
        List<@Nullable Object> values = new ArrayList<>();
        while (values.size() < rows) {
            values.add(ClientPlanCodec.readValue(in));
        }
        return new Batch.Clear(values);
    }
}
