package dev.gyre.sql.query.result;

import dev.gyre.Ciphertext;
import dev.gyre.internal.Access;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.sql.query.expr.Values;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link Batch}: its file and row count, then each column behind a flag that says if it is secret. */
public final class BatchCodec {
    /** Enough for any SQL text, and so for any literal, name or cell. */
    static final int MAX_TEXT_BYTES = 1 << 20;

    private static final int NULL = 0;
    private static final int NUMBER = 1;
    private static final int TEXT = 2;

    private BatchCodec() {}

    public static void write(Batch batch, SectionWriter out) throws IOException {
        out.writeInt(batch.file());
        out.writeInt(batch.rows());
        for (Batch.Vector column : batch.columns()) {
            out.writeBoolean(column instanceof Batch.Secret);
            switch (column) {
                case Batch.Secret secret -> Access.write(secret.values(), out);
                case Batch.Clear clear -> {
                    for (Object value : clear.values()) {
                        writeValue(value, out);
                    }
                }
            }
        }
    }

    public static Batch read(int columns, SectionReader in) throws IOException {
        int file = in.readInt("a batch's file", 0, Integer.MAX_VALUE);
        int rows = in.readInt("a batch's row count", 1, Batch.MAX_ROWS);
        List<Batch.Vector> vectors = new ArrayList<>();
        while (vectors.size() < columns) {
            vectors.add(in.readBoolean("a column's form") ? readSecret(rows, in) : readClear(rows, in));
        }
        return new Batch(file, rows, vectors);
    }

    private static Batch.Vector readSecret(int rows, SectionReader in) throws IOException {
        Ciphertext values = Access.readCiphertext(in);
        if (values.rows() != rows) {
            throw in.damaged("a column has " + values.rows() + " rows in a batch of " + rows);
        }
        return new Batch.Secret(values);
    }

    private static Batch.Vector readClear(int rows, SectionReader in) throws IOException {
        List<@Nullable Object> values = new ArrayList<>();
        while (values.size() < rows) {
            values.add(readValue(in));
        }
        return new Batch.Clear(values);
    }

    static void writeValue(@Nullable Object value, SectionWriter out) throws IOException {
        switch (value) {
            case null -> out.writeByte(NULL);
            case String text -> {
                out.writeByte(TEXT);
                out.writeString(text);
            }
            default -> {
                out.writeByte(NUMBER);
                out.writeBytes(Values.number(value).toByteArray());
            }
        }
    }

    static @Nullable Object readValue(SectionReader in) throws IOException {
        return switch (in.readByte("a value's form")) {
            case NULL -> null;
            case TEXT -> in.readString("a text value", MAX_TEXT_BYTES);
            case NUMBER -> {
                byte[] bytes = in.readBytes("a number", Values.MAX_EVALUATED_BITS / Byte.SIZE + 1);
                yield bytes.length == 0 ? BigInteger.ZERO : new BigInteger(bytes);
            }
            default -> throw in.damaged("a value is of no known form");
        };
    }
}
