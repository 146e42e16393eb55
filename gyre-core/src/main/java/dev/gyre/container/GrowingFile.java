package dev.gyre.container;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Adds sections to the end of a file, whole or not at all, without touching those that it has.
 *
 * <p>The section after such a file's header is its <i>commit record</i>: the length at which readers find the footer, or
 * 0 for the end of the file. An addition first fixes the old length there, then writes past it, and last puts the new
 * length there. Each step is synced before the next. So a reader, also after a kill or a power cut, finds the old file or
 * the new one, and one that has the file open goes on with the old.
 */
public final class GrowingFile {
    private GrowingFile() {}

    /**
     * Lets {@code content} write sections and finish the file anew. The caller must have held the file's {@link WriteLock}
     * since before it opened {@code old}.
     */
    public static void extend(Path path, ContainerReader old, IoConsumer<ContainerWriter> content) throws IOException {
        if (path.getFileSystem().supportedFileAttributeViews().contains("unix")
                && (int) Files.getAttribute(path, "unix:nlink") > 1) {
            // Its other names may be backups, and have locks of their own.
            AtomicFile.replace(path, copy -> Files.copy(path, copy));
        }
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
            commit(old, file, old.size());
            try {
                file.truncate(old.size()).position(old.size());
                content.accept(old.continuation(new BufferedOutputStream(
                        new NamedOutput(path.toString(), Channels.newOutputStream(file)), 1 << 16)));
                file.force(true);
            } catch (IOException | RuntimeException e) {
                // An interrupt has closed the channel. The next addition then cuts off what this one wrote.
                if (file.isOpen()) {
                    file.truncate(old.size()).force(true);
                    commit(old, file, old.committed());
                }
                throw e;
            }
            commit(old, file, file.size());
        }
    }

    private static void commit(ContainerReader old, FileChannel file, long length) throws IOException {
        old.commit(file, length);
        file.force(true);
    }
}
