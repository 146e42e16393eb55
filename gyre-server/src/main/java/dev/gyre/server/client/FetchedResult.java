package dev.gyre.server.client;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.List;

/**
 * A whole encrypted result, in a file with no name. The server has already forgotten its query.
 *
 * @param notes what the server said of the query
 */
public record FetchedResult(SeekableByteChannel file, List<String> notes) implements Closeable {
    /** What to call the file in a message. */
    public static final String NAME = "the server's result";

    public void copyTo(OutputStream out) throws IOException {
        Channels.newInputStream(file.position(0)).transferTo(out);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
