package dev.gyre.container;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps other threads and processes from writing a file. Readers are not hindered.
 *
 * <p>A process loses its lock on a file when it closes any channel to that file. So the lock is on an empty file beside
 * the real one, which no reader opens, and which no second thread opens while it is held. The system releases it if the
 * process dies.
 */
public final class WriteLock implements Closeable {
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path path;

    /** Unlike a channel, it is not closed by an interrupt. */
    private final RandomAccessFile file;

    private WriteLock(Path path, RandomAccessFile file) {
        this.path = path;
        this.file = file;
    }

    /** Takes the lock of a file, which need not exist, or refuses at once. Removes what a killed writer left. */
    public static WriteLock acquire(Path guarded) throws IOException {
        Path target = AtomicFile.destination(guarded);
        Path path = target.resolveSibling(AtomicFile.hiddenName(target) + ".lock");
        if (!HELD.add(path)) {
            throw inUse(guarded);
        }
        RandomAccessFile file = null;
        try {
            FileChannel.open(path, CREATE, WRITE, NOFOLLOW_LINKS).close();
            file = new RandomAccessFile(path.toFile(), "rw");
            if (file.getChannel().tryLock() == null || file.length() > 0) {
                throw inUse(guarded);
            }
            AtomicFile.discardLeftovers(target);
            return new WriteLock(path, file);
        } catch (IOException | RuntimeException e) {
            if (file != null) {
                file.close();
            }
            HELD.remove(path);
            throw e;
        }
    }

    private static GyreException inUse(Path file) {
        return new GyreException(
                ErrorCode.IN_USE, "another write to " + file + " is under way; try again when it has finished");
    }

    /** Deletes the lock's file, and then marks it, so that a process that opened it just before does not take it. */
    @Override
    public void close() throws IOException {
        try (file) {
            Files.deleteIfExists(path);
            file.setLength(1);
        } finally {
            HELD.remove(path);
        }
    }
}
