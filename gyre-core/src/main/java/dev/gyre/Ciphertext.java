package dev.gyre;

import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.forms.ColumnFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * An immutable column of encrypted values of one type, under one key. It lies in the Java heap and needs no closing.
 *
 * <p>It hides the values, but not their type or number. It is not authenticated: whoever has the server key can turn
 * it into an encryption of something else. Fresh from {@link ClientKey#encrypt} it takes 8 bytes for each 2 bits of a
 * value; computed, it takes 16 KB for each, or about 8 bytes again once
 * {@linkplain Engine#compress compressed}.
 */
public final class Ciphertext {
    private final BlockColumn column;

    Ciphertext(BlockColumn column) {
        this.column = column;
    }

    /**
     * Values that are <em>not</em> encrypted, for an input that the server knows anyway. They go with any key.
     * Booleans are 0 and 1, of type {@link IntType#BOOLEAN}.
     *
     * @throws GyreException if a value does not fit the type
     */
    public static Ciphertext clear(IntType type, long... values) {
        return new Ciphertext(BlockColumn.clear(type, values.length, row -> BigInteger.valueOf(values[row])));
    }

    /** As {@link #clear(IntType, long...)}, for values of any width. */
    public static Ciphertext clear(IntType type, List<BigInteger> values) {
        List<BigInteger> copy = List.copyOf(values);
        return new Ciphertext(BlockColumn.clear(type, copy.size(), copy::get));
    }

    /**
     * The rows of several ciphertexts, in order, as one column. Nothing is copied.
     *
     * @throws GyreException if there are none, or their types or keys differ
     */
    public static Ciphertext concat(List<Ciphertext> parts) {
        return new Ciphertext(
                BlockColumn.concat(parts.stream().map(Ciphertext::column).toList()));
    }

    /** {@link IntType#BOOLEAN} for booleans. */
    public IntType type() {
        return column.type();
    }

    /** The number of values. */
    public long rows() {
        return column.rows();
    }

    /** Rows {@code from} to {@code to}, exclusive. Nothing is copied, and saving it writes those rows alone. */
    public Ciphertext slice(long from, long to) {
        return new Ciphertext(column.slice(from, to));
    }

    /** Writes a file, whole or not at all, in place of any that is there. */
    public void save(Path file) throws IOException {
        AtomicFile.replace(file, this::save);
    }

    /** Writes to a stream, and leaves it open. */
    public void save(OutputStream out) throws IOException {
        ContainerWriter.write(
                out,
                FileKind.CIPHERTEXT,
                Objects.requireNonNullElse(column.key(), ColumnFormat.NO_KEY),
                section -> ColumnFormat.write(column, section));
    }

    /**
     * Reads what {@link #save} wrote.
     *
     * @throws GyreException if the file is of another kind, damaged, or from a newer release
     */
    public static Ciphertext load(Path file) throws IOException {
        return new Ciphertext(ContainerReader.open(file, FileKind.CIPHERTEXT).readWhole(ColumnFormat::read));
    }

    /** Reads one ciphertext from a stream, and leaves the stream open just behind it. */
    public static Ciphertext load(InputStream in) throws IOException {
        return new Ciphertext(
                ContainerReader.of("the stream", in, FileKind.CIPHERTEXT).readWhole(ColumnFormat::read));
    }

    BlockColumn column() {
        return column;
    }

    @Override
    public String toString() {
        return "Ciphertext[" + rows() + " of " + type() + ", "
                + (column.key() == null ? "clear" : "key " + column.key()) + "]";
    }
}
