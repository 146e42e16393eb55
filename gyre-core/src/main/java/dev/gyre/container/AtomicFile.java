package dev.gyre.container;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Writes a file whole or not at all: into a temporary folder beside it that only its owner can enter, from where it is
 * synced and then renamed. A kill or a full disk leaves the old file as it was.
 */
public final class AtomicFile {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rw-------");

    /** As many as Linux follows. */
    private static final int MAX_LINKS = 40;

    private static final String TEMPORARY = "unfinished";

    private static final Set<Path> UNFINISHED = ConcurrentHashMap.newKeySet();

    static {
        try {
            Runtime.getRuntime()
                    .addShutdownHook(
                            new Thread(() -> UNFINISHED.forEach(AtomicFile::discard), "gyre-unfinished-files"));
        } catch (IllegalStateException _) {
            // The JVM is already shutting down; a write that ends normally still removes its temporary file.
        }
    }

    private AtomicFile() {}

    /**
     * Replaces the file if there is one, keeping its permissions, its group and its access control list. A symbolic link
     * is followed, whether or not its target exists.
     */
    public static void replace(Path file, IoConsumer<OutputStream> content) throws IOException {
        replace(file, false, content);
    }

    /** The same, but a file that is new can be read by its owner alone. */
    public static void replaceSecret(Path file, IoConsumer<OutputStream> content) throws IOException {
        replace(file, true, content);
    }

    private static void replace(Path file, boolean secret, IoConsumer<OutputStream> content) throws IOException {
        Path target = destination(file);
        boolean exists = Files.exists(target);
        withTemporary(target, temporary -> {
            if (exists) {
                // Only a copy carries an access control list over: Java has no other way to read one.
                Files.copy(target, temporary, StandardCopyOption.COPY_ATTRIBUTES);
            }
            write(file, temporary, secret || exists, content);
            if (exists && isPosix(target)) {
                restoreAccess(Files.readAttributes(target, PosixFileAttributes.class), file, temporary);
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
        withTemporary(inRealFolder(file, file), temporary -> {
            write(file, temporary, secret, content);
            try {
                Files.createLink(file, temporary); // Unlike a rename, this fails rather than replaces.
            } catch (FileAlreadyExistsException e) {
                throw e;
            } catch (UnsupportedOperationException | FileSystemException _) {
                Files.move(temporary, file);
            }
        });
    }

    /** The real path that writing to {@code file} makes or replaces. Refuses one that cannot be written. */
    static Path destination(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "is not a regular file");
        }
        Path target = file;
        for (int links = 0; Files.isSymbolicLink(target); links++) {
            if (links == MAX_LINKS) {
                throw new FileSystemException(file.toString(), null, "is a loop of symbolic links");
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        return inRealFolder(target, file);
    }

    private static Path inRealFolder(Path target, Path name) throws IOException {
        Path folder = target.toAbsolutePath().getParent();
        if (folder == null || !Files.isDirectory(folder)) {
            throw new NoSuchFileException(name.toString(), null, "its folder does not exist");
        }
        if (!Files.isWritable(folder)) {
            throw new AccessDeniedException(name.toString(), null, "its folder cannot be written");
        }
        return folder.toRealPath().resolve(target.getFileName());
    }

    private static void withTemporary(Path target, IoConsumer<Path> work) throws IOException {
        Path folder = Objects.requireNonNull(target.getParent());
        Path temporary =
                Files.createTempDirectory(folder, hiddenName(target) + "-").resolve(TEMPORARY);
        UNFINISHED.add(temporary);
        try {
            work.accept(temporary);
            syncFolder(folder);
        } finally {
            discard(temporary);
            UNFINISHED.remove(temporary);
        }
    }

    /** How the names of a file's lock and temporary folders start. It is short whatever the file's name. */
    static String hiddenName(Path target) {
        return ".gyre-"
                + UUID.nameUUIDFromBytes(String.valueOf(target.getFileName()).getBytes(StandardCharsets.UTF_8));
    }

    /** Removes what killed writers of a file left. The caller must know that no other writer is at work. */
    static void discardLeftovers(Path target) throws IOException {
        try (DirectoryStream<Path> folders =
                Files.newDirectoryStream(Objects.requireNonNull(target.getParent()), hiddenName(target) + "-*")) {
            for (Path folder : folders) {
                if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
                    discard(folder.resolve(TEMPORARY));
                }
            }
        } catch (AccessDeniedException _) {
            // A folder may be written to and not listed.
        }
    }

    private static void discard(Path temporary) {
        temporary.toFile().delete();
        temporary.toFile().getParentFile().delete();
    }

    private static void write(Path name, Path temporary, boolean ownerOnly, IoConsumer<OutputStream> content)
            throws IOException {
        if (!Files.exists(temporary)) {
            Files.createFile(temporary);
        }
        if (ownerOnly && isPosix(temporary)) {
            Files.setPosixFilePermissions(temporary, OWNER_ONLY);
        }
        try (FileChannel channel = FileChannel.open(temporary, WRITE, TRUNCATE_EXISTING)) {
            OutputStream out = new BufferedOutputStream(
                    new NamedOutput(name.toString(), Channels.newOutputStream(channel)), 1 << 16);
            content.accept(out);
            out.flush();
            channel.force(true);
        }
    }

    private static void restoreAccess(PosixFileAttributes old, Path name, Path temporary) throws IOException {
        try {
            Files.setAttribute(temporary, "posix:group", old.group());
        } catch (FileSystemException e) {
            String mode = PosixFilePermissions.toString(old.permissions());
            // The group matters only if its rights differ from everyone's.
            if (!mode.regionMatches(3, mode, 6, 3)) {
                throw new GyreException(
                        ErrorCode.NOT_PERMITTED,
                        name + " would lose its group " + old.group() + ", which you are not in; write another file",
                        e);
            }
        }
        Files.setPosixFilePermissions(temporary, old.permissions());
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
