package dev.gyre.server.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Folders that only the server's user can enter, and changes to them that survive a loss of power. */
public final class Folders {
    private Folders() {}

    /** Makes the folder and those above it, unless it exists. */
    public static Path create(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            if (Files.exists(folder)) {
                throw new FileSystemException(folder.toString(), null, "is not a folder");
            }
            Path parent = create(Objects.requireNonNull(folder.toAbsolutePath().getParent()));
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            sync(parent);
        }
        return folder;
    }

    public static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }

    /** Deletes what {@link dev.gyre.container.AtomicFile} was writing here when a process was killed. */
    public static void deleteUnfinished(Path folder) throws IOException {
        for (Path entry : list(folder)) {
            if (name(entry).startsWith(".gyre-") && Files.isDirectory(entry)) {
                for (Path file : list(entry)) {
                    Files.delete(file);
                }
                Files.delete(entry);
            }
        }
    }

    public static String name(Path file) {
        return String.valueOf(file.getFileName());
    }

    static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }
}
