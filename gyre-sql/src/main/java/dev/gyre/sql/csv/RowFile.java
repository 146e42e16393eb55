package dev.gyre.sql.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.CsvOptions;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** A file of rows whose bytes can be read again and again: unpacked if it is gzipped, and kept aside if it is a pipe. */
final class RowFile implements Closeable {
    private static final int FILE_TYPE = 0xf000;
    private static final int CHARACTER_DEVICE = 0x2000;

    private final Path path;
    private final @Nullable SealedSpool spool;
    private final boolean gzipped;

    RowFile(Path path) throws IOException {
        this.path = path;
        if (Files.isDirectory(path)) {
            throw new GyreException(ErrorCode.INVALID_ARGUMENT, path + " is a folder; name a file");
        }
        spool = Files.isRegularFile(path) ? null : spool(path);
        try (InputStream in = stored()) {
            gzipped = in.read() == 0x1f && in.read() == 0x8b;
        }
    }

    private static SealedSpool spool(Path pipe) throws IOException {
        try (InputStream in = Files.newInputStream(pipe)) {
            if (((int) Files.getAttribute(pipe, "unix:mode") & FILE_TYPE) == CHARACTER_DEVICE) {
                throw new GyreException(
                        ErrorCode.NOT_SUPPORTED, pipe + " is a terminal or a device; name a file, or pipe the rows in");
            }
            return new SealedSpool(in::transferTo);
        }
    }

    Path path() {
        return path;
    }

    /** The first bytes, a character each. */
    String head() throws IOException {
        try (InputStream in = open()) {
            return new String(in.readNBytes(64), ISO_8859_1);
        }
    }

    /** Its columns and rows. Closing them closes this. */
    SourceRows rows(CsvOptions options) throws IOException {
        // A CSV file may start with a column called PAR1, but no control character comes next.
        return spool == null && !gzipped && head().matches("(?s)PAR1[\\x15\\x19\\x26].*")
                ? new ParquetRows(path)
                : new Sheet(TextFile.of(this, options.encoding()), options);
    }

    InputStream open() throws IOException {
        InputStream stored = stored();
        if (!gzipped) {
            return stored;
        }
        try {
            return new ProxyInputStream(new GZIPInputStream(stored, 1 << 16)) {
                @Override
                protected void handleIOException(IOException e) throws IOException {
                    throw explained(e);
                }
            };
        } catch (IOException e) {
            stored.close();
            throw explained(e);
        }
    }

    private IOException explained(IOException e) {
        if (e instanceof ZipException || e instanceof EOFException) {
            throw new GyreException(
                    ErrorCode.BAD_TEXT_FILE, path + " is gzipped, and is damaged or cut short; copy it again", e);
        }
        return e;
    }

    private InputStream stored() throws IOException {
        return spool == null ? Files.newInputStream(path) : spool.open();
    }

    @Override
    public void close() throws IOException {
        if (spool != null) {
            spool.close();
        }
    }
}
