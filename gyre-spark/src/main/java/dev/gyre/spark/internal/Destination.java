package dev.gyre.spark.internal;

import dev.gyre.internal.io.AtomicFile;
import dev.gyre.internal.io.FileKind;
import dev.gyre.internal.io.IoConsumer;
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
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;

/** A result that is yet to be written, and a hidden folder beside it, which goes when this closes or the JVM ends. */
final class Destination implements Closeable {
    private final Place result;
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
        Path folder = new Path(parent, ".gyre-" + UUID.randomUUID() + ".tmp");
        scratch = new Place(folder.toString(), result.system(), folder);
        if (!scratch.system().mkdirs(folder)) {
            throw new AccessDeniedException(result.name(), null, "its folder cannot be written");
        }
        scratch.system().deleteOnExit(folder);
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
            Path whole = new Path(scratch.path(), "result");
            try (OutputStream out = scratch.system().create(whole, false)) {
                content.accept(out);
            }
            if (result.system().exists(result.path()) || !result.system().rename(whole, result.path())) {
                // Only this can replace a file in one step, but not every file system has it.
                FileContext.getFileContext(whole.toUri(), result.system().getConf())
                        .rename(whole, result.path(), Options.Rename.OVERWRITE);
            }
        }
        return result.status().getLen();
    }

    @Override
    public void close() throws IOException {
        scratch.system().delete(scratch.path(), true);
        scratch.system().cancelDeleteOnExit(scratch.path());
    }
}
