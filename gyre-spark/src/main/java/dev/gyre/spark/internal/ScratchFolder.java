package dev.gyre.spark.internal;

import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.BatchCodec;
import dev.gyre.sql.table.TableFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The folder through which a query's tasks pass their batches, so that none need fit in memory or is lost with an
 * executor. Each attempt at a task writes a file of its own, and a file is read only if Spark gave its name as the task's
 * result. So a task that runs twice counts once.
 *
 *
 * @param columns how many each batch has
 */
record ScratchFolder(Place folder, int columns) {
    /** Writes the batches that {@code source} gives to its sink, and returns the new file's name. */
    String write(TableFile table, Engine engine, Batch.Source source) throws IOException {
        if (!folder.system().exists(folder.path())) {
            throw new GyreException("an executor cannot see the folder "
                    + folder.path().getParent().getParent()
                    + "; write the result to a file system that all machines share");
        }
        String name = UUID.randomUUID().toString();
        Path file = new Path(folder.path(), name);
        try (OutputStream out = folder.system().create(file, false)) {
            BatchCodec.writeFile(file.toString(), out, table, engine, source);
        }
        // Whatever this executor's umask, the driver and other executors must read it.
        folder.system().setPermission(file, new FsPermission("644"));
        return name;
    }

    /** Gives a file's batches in order, holding one at a time. */
    void read(String name, Batch.Sink sink) throws IOException {
        Path file = new Path(folder.path(), name);
        try (InputStream in = new BufferedInputStream(folder.system().open(file))) {
            BatchCodec.readFile(file.toString(), in, columns, sink);
        }
    }

    void delete(String name) throws IOException {
        folder.system().delete(new Path(folder.path(), name), false);
    }
}
