package dev.gyre.internal.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Writes a file whole or not at all: into a temporary file beside it, which is synced and then renamed. A kill or a
 * full disk leaves the old file as it was.
 */
public final class AtomicFile {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rw-------");
    private static final Set<Path> UNFINISHED = ConcurrentHashMap.newKeySet();

    static {
        try {
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(
                            () -> UNFINISHED.forEach(file -> file.toFile().delete()), "gyre-unfinished-files"));
        } catch (IllegalStateException _) {
            // The JVM is already shutting down; a write that ends normally still removes its temporary file.
        }
    }

    private AtomicFile() {}

    /** Replaces the file if there is one, keeping its permissions. A symbolic link is followed. */
    public static void replace(Path file, IoConsumer<OutputStream> content) throws IOException {
        boolean exists = Files.exists(file);
        if (exists && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "is not a regular file");
        }
        Path target = exists ? file.toRealPath() : file;
        write(target, exists, content, temporary -> {
            if (exists && isPosix(target)) {
                Files.setPosixFilePermissions(temporary, Files.getPosixFilePermissions(target));
            }
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        });
    }

    /**
     * Writes a file that must not exist yet; a secret one is readable by its owner alone from its first byte.
     *
     * @throws FileAlreadyExistsException if it exists
     */
    public static void create(Path file, boolean secret, IoConsumer<OutputStream> content) throws IOException {
        write(file, secret, content, temporary -> {
            try {
                Files.createLink(file, temporary); // Unlike a rename, this fails rather than replaces.
            } catch (FileAlreadyExistsException e) {
                throw e;
            } catch (UnsupportedOperationException | FileSystemException _) {
                Files.move(temporary, file);
            }
        });
    }

    private static void write(Path file, boolean ownerOnly, IoConsumer<OutputStream> content, IoConsumer<Path> publish)
            throws IOException {
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null || !Files.isDirectory(folder)) {
            throw new NoSuchFileException(file.toString(), null, "its folder does not exist");
        }
        if (!Files.isWritable(folder)) {
            throw new AccessDeniedException(file.toString(), null, "its folder cannot be written");
        }
        Path temporary = folder.resolve(".gyre-" + UUID.randomUUID() + ".tmp");
        FileAttribute<?>[] attributes = ownerOnly && isPosix(file)
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(OWNER_ONLY)}
                : new FileAttribute<?>[0];
        UNFINISHED.add(temporary);
        try {
            try (FileChannel channel = FileChannel.open(temporary, Set.of(CREATE_NEW, WRITE), attributes)) {
                OutputStream out = new BufferedOutputStream(
                        new NamedOutput(file.toString(), Channels.newOutputStream(channel)), 1 << 16);
                content.accept(out);
                out.flush();
                channel.force(true);
            }
            publish.accept(temporary);
            syncFolder(folder);
        } finally {
            Files.deleteIfExists(temporary);
            UNFINISHED.remove(temporary);
        }
    }

    private static void syncFolder(Path folder) {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        } catch (IOException _) {
            // Some file systems cannot sync a folder. The file is whole either way.
        }
    }

    private static boolean isPosix(Path file) {
        return file.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
