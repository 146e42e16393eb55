package dev.gyre.spark.internal;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** The local disk under the scheme {@code shared}, which Gyre can reach only through Hadoop. */
public class SharedFileSystem extends RawLocalFileSystem {
    /** Asked when a file has been written in full and closed; true makes the writer hear that it failed. */
    static volatile BooleanSupplier fails = () -> false;

    @Override
    public URI getUri() {
        return URI.create("shared:///");
    }

    @Override
    public FSDataOutputStream create(Path file, boolean overwrite) throws IOException {
        return new FSDataOutputStream(
                new FilterOutputStream(super.create(file, overwrite)) {
                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        out.write(bytes, offset, length);
                    }

                    @Override
                    public void close() throws IOException {
                        super.close();
                        if (fails.getAsBoolean()) {
                            throw new IOException("the disk is failing");
                        }
                    }
                },
                null);
    }

    /** Under the scheme {@code odd}, a store that has no FileContext, and lists times more finely than its status has them. */
    public static final class Odd extends SharedFileSystem {
        @Override
        public URI getUri() {
            return URI.create("odd:///");
        }

        @Override
        public FileStatus[] listStatus(Path folder) throws IOException {
            return Arrays.stream(super.listStatus(folder))
                    .map(file -> new FileStatus(
                            file.getLen(), file.isDirectory(), 1, 1, file.getModificationTime() + 1, file.getPath()))
                    .toArray(FileStatus[]::new);
        }
    }

    /** The same, for Hadoop's FileContext. */
    public static final class Context extends DelegateToFileSystem {
        public Context(URI uri, Configuration hadoop) throws IOException, URISyntaxException {
            super(uri, new SharedFileSystem(), hadoop, "shared", false);
        }
    }
}
