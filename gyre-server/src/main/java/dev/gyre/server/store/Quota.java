package dev.gyre.server.store;

import dev.gyre.GyreException;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.IoConsumer;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** The bytes that one owner has on the disk. Every file of theirs is written and deleted through it. */
public final class Quota {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    Quota(long limit) {
        this.limit = limit;
    }

    /** Counts a file that was there at the start. */
    public void count(Path file) throws IOException {
        used.addAndGet(Files.size(file));
    }

    /** Refuses a file of this size, where the most for one file is {@code fileLimit}. */
    public void requireRoom(long bytes, long fileLimit) {
        if (bytes > fileLimit) {
            throw ServiceLimits.exceeded("the bytes of one upload", fileLimit);
        }
        if (bytes > limit - used.get()) {
            throw full();
        }
    }

    /** Writes a new file, whole or not at all, and returns its size. It stops as soon as a limit is passed. */
    public long write(Path file, long fileLimit, IoConsumer<OutputStream> content) throws IOException {
        AtomicLong size = new AtomicLong();
        try {
            AtomicFile.create(
                    file,
                    true,
                    out -> content.accept(new FilterOutputStream(out) {
                        @Override
                        public void write(int b) throws IOException {
                            write(new byte[] {(byte) b}, 0, 1);
                        }

                        @Override
                        public void write(byte[] bytes, int offset, int length) throws IOException {
                            long total = used.addAndGet(length);
                            if (size.addAndGet(length) > fileLimit) {
                                throw ServiceLimits.exceeded("the bytes of one upload", fileLimit);
                            }
                            if (total > limit) {
                                throw full();
                            }
                            out.write(bytes, offset, length);
                        }
                    }));
            return size.getAndSet(0);
        } finally {
            used.addAndGet(-size.get());
        }
    }

    /** Deletes a file, if it is there. */
    public void delete(Path file) throws IOException {
        long size = file.toFile().length();
        if (Files.deleteIfExists(file)) {
            used.addAndGet(-size);
        }
    }

    private GyreException full() {
        return ServiceLimits.exceeded("the bytes that one owner stores", limit);
    }
}
