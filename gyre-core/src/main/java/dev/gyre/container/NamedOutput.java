package dev.gyre.container;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;

/** A stream whose failures name their file, as the system's "No space left on device" does not. */
public final class NamedOutput extends OutputStream {
    private final String name;
    private final OutputStream out;

    /** {@code out} has no buffer of its own, and is the caller's to close. */
    public NamedOutput(String name, OutputStream out) {
        this.name = name;
        this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            out.write(bytes, offset, length);
        } catch (IOException e) {
            IOException named = new FileSystemException(name, null, e.getMessage());
            named.initCause(e);
            throw named;
        }
    }
}
