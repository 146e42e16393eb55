package dev.gyre;

import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.internal.linear.WideCells;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * Immutable rows of encrypted features or scores, each cell a single wide ciphertext. It is for {@link LinearModel}s
 * alone: it is not a {@link Ciphertext}, and no {@link Program} takes it.
 *
 * <p>It hides the values, but not their declared range or their number, and it is not authenticated. A fresh cell takes
 * 8 bytes of the Java heap, and a computed one 16 KB.
 */
public final class WideMatrix {
    private final WideCells cells;

    WideMatrix(WideCells cells) {
        this.cells = cells;
    }

    /** The range that every cell lies in, and its message bits. */
    public WideType type() {
        return cells.type();
    }

    /** The number of rows. */
    public long rows() {
        return cells.rows();
    }

    /** The features, or scores, in a row. */
    public int columns() {
        return cells.columns();
    }

    /** Rows {@code from} to {@code to}, exclusive. Nothing is copied, and saving it writes those rows alone. */
    public WideMatrix slice(long from, long to) {
        return new WideMatrix(cells.slice(from, to));
    }

    /** Writes a file, whole or not at all, in place of any that is there. */
    public void save(Path file) throws IOException {
        AtomicFile.replace(file, this::save);
    }

    /** Writes to a stream, and leaves it open. */
    public void save(OutputStream out) throws IOException {
        ContainerWriter.write(out, FileKind.WIDE, cells.key(), cells::write);
    }

    /**
     * Reads what {@link #save} wrote.
     *
     * @throws GyreException if the file is of another kind, damaged, or from a newer release
     */
    public static WideMatrix load(Path file) throws IOException {
        return new WideMatrix(ContainerReader.open(file, FileKind.WIDE).readWhole(WideCells::read));
    }

    /** Reads one matrix from a stream, and leaves the stream open just behind it. */
    public static WideMatrix load(InputStream in) throws IOException {
        return new WideMatrix(
                ContainerReader.of("the stream", in, FileKind.WIDE).readWhole(WideCells::read));
    }

    WideCells cells() {
        return cells;
    }

    @Override
    public String toString() {
        return "WideMatrix[" + rows() + " rows of " + columns() + ", " + type() + ", key " + cells.key() + "]";
    }
}
