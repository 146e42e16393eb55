package dev.gyre.spark.internal;

import dev.gyre.container.AtomicFile;
import dev.gyre.container.FileKind;
import dev.gyre.container.IoConsumer;
import dev.gyre.sql.table.Outputs;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * A result that is yet to be written, and a hidden folder beside it, which goes when this closes or the JVM ends.
 *
 * <p>Executors may run as any user, so anyone may write in the scratch folder. It has a random name and lies in the
 * hidden folder, which only the driver can list, so that nobody but the executors can find it.
 */
final class Destination implements Closeable {
    private final Place result;
    private final Path hidden;
    private final Place scratch;

    /** Refuses a result that could not be written, or that would destroy anything but an older result. */
    Destination(Place result, List<Part> table, Configuration hadoop) throws IOException {
        this.result = result;
        if (result.system().exists(result.path())) {
            requireReplaceable(table, hadoop);
        }
        Path parent = result.path().getParent();
        if (!result.system().exists(parent)
                || !result.system().getFileStatus(parent).isDirectory()) {
            throw new NoSuchFileException(result.name(), null, "its folder does not exist");
        }
        hidden = new Path(parent, ".gyre-" + UUID.randomUUID() + ".tmp");
        Path folder = new Path(hidden, UUID.randomUUID().toString());
        scratch = new Place(folder.toString(), result.system(), folder);
        if (!FileSystem.mkdirs(result.system(), hidden, new FsPermission("711"))) {
            throw new AccessDeniedException(result.name(), null, "its folder cannot be written");
        }
        result.system().deleteOnExit(hidden);
        FileSystem.mkdirs(result.system(), folder, new FsPermission("777"));
    }

    private void requireReplaceable(List<Part> table, Configuration hadoop) throws IOException {
        FileStatus status = result.status();
        if (status.isDirectory()) {
            throw new FileSystemException(result.name(), null, "is not a regular file");
        }
        String identity = result.identity();
        for (Part part : table) {
            if (part.place(hadoop).identity().equals(identity)) {
                throw Outputs.isAnInput(result.name());
            }
        }
        try (PartReader reader = new PartReader(hadoop)) {
            Outputs.requireReplaceable(result.name(), reader.channel(Part.of(result.name(), status)), FileKind.RESULT);
        }
    }

    Place scratch() {
        return scratch;
    }

    /** Replaces the result once all of it is written, and returns its size. */
    long write(IoConsumer<OutputStream> content) throws IOException {
        java.nio.file.Path local = result.local();
        if (local != null) {
            AtomicFile.replace(local, content);
        } else {
            Path whole = new Path(hidden, "result");
            try (OutputStream out = scratch.system().create(whole, false)) {
                content.accept(out);
            }
            if (result.system().exists(result.path()) || !result.system().rename(whole, result.path())) {
                replaceWith(whole);
            }
        }
        return result.status().getLen();
    }

    private void replaceWith(Path whole) throws IOException {
        FileSystem system = result.system();
        try {
            FileContext.getFileContext(whole.toUri(), system.getConf())
                    .rename(whole, result.path(), Options.Rename.OVERWRITE);
        } catch (UnsupportedFileSystemException _) {
            // This store cannot replace a file in one step. The old result is kept until the new one is in its place.
            Path old = new Path(hidden.getParent(), hidden.getName() + ".old");
            boolean movedAside = system.exists(result.path()) && system.rename(result.path(), old);
            if (!system.rename(whole, result.path())) {
                if (movedAside) {
                    system.rename(old, result.path());
                }
                throw new FileSystemException(result.name(), null, "cannot be replaced");
            }
            system.delete(old, false);
        }
    }

    @Override
    public void close() throws IOException {
        result.system().delete(hidden, true);
        result.system().cancelDeleteOnExit(hidden);
    }
}
