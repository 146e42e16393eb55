package dev.gyre.spark.internal;

import dev.gyre.GyreException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A path on one of Hadoop's file systems.
 *
 * @param name as the user gave it, for messages
 * @param path with its scheme, so that it means the same on every machine
 */
record Place(String name, FileSystem system, Path path) {
    static Place of(String name, Configuration hadoop) throws IOException {
        try {
            return of(name, new Path(name), hadoop);
        } catch (IllegalArgumentException e) {
            throw new GyreException("'" + name + "' is not a path that Hadoop can use: " + e.getMessage(), e);
        }
    }

    static Place of(String name, Path path, Configuration hadoop) throws IOException {
        FileSystem system = path.getFileSystem(hadoop);
        // Gyre's files have checksums of their own, and a stale .crc file beside one would refuse it.
        return new Place(
                name, system instanceof LocalFileSystem local ? local.getRaw() : system, system.makeQualified(path));
    }

    FileStatus status() throws IOException {
        try {
            return system.getFileStatus(path);
        } catch (FileNotFoundException e) {
            IOException missing = new NoSuchFileException(name, null, "no such file");
            missing.initCause(e);
            throw missing;
        }
    }

    /** Null unless it is on this machine's own file system. */
    java.nio.file.@Nullable Path local() {
        return "file".equals(path.toUri().getScheme())
                ? java.nio.file.Path.of(path.toUri().getPath())
                : null;
    }

    /** Equal for two names of one file, even through a link. */
    String identity() throws IOException {
        java.nio.file.Path local = local();
        return local != null && Files.exists(local) ? local.toRealPath().toString() : path.toString();
    }
}
