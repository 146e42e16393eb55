package dev.gyre.spark.internal;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** The local disk under the scheme {@code shared}, which Gyre can reach only through Hadoop. */
public final class SharedFileSystem extends RawLocalFileSystem {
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

    /** The same, for Hadoop's FileContext. */
    public static final class Context extends DelegateToFileSystem {
        public Context(URI uri, Configuration hadoop) throws IOException, URISyntaxException {
            super(uri, new SharedFileSystem(), hadoop, "shared", false);
        }
    }
}
