package dev.gyre.sql.query.result;

import dev.gyre.Ciphertext;
import dev.gyre.KeyShare;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.IoConsumer;
import dev.gyre.spi.Shares;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A result for a key in shares, whose signature has been checked. It reads a private copy of the signed bytes, so the
 * query that it shows and the values that it opens are those that the server signed.
 */
public final class SignedResult implements Closeable {
    private final Shares.Verified signed;
    private final ResultReader reader;

    private SignedResult(Shares.Verified signed, ResultReader reader) {
        this.signed = signed;
        this.reader = reader;
    }

    public static SignedResult open(Path file) throws IOException {
        List<Shares.Verified> signed = new ArrayList<>();
        SeekableByteChannel copy = NamelessFile.of(out -> signed.add(Shares.verify(file, out)));
        return new SignedResult(
                signed.getFirst(), new ResultReader(ContainerReader.open(file.toString(), copy, FileKind.RESULT)));
    }

    public Shares.Verified signed() {
        return signed;
    }

    public String sql() {
        return reader.sql();
    }

    public ResultSummary summary() throws IOException {
        return ResultSummary.of(reader);
    }

    public void writePart(KeyShare share, OutputStream out) throws IOException {
        signed.writePart(share, out, this::forEachSecret);
    }

    /** Checks the parts. Closing the cursor closes this. */
    public CellCursor decrypt(List<Path> parts) throws IOException {
        ResultKey key = signed.combine(parts)::apply;
        return CellCursor.ofResult(reader, key);
    }

    private void forEachSecret(IoConsumer<Ciphertext> action) throws IOException {
        for (int index = 0; index < reader.finish().parts().size(); index++) {
            ResultReader.Reading batches = reader.part(index);
            for (Optional<Batch> batch = batches.next(); batch.isPresent(); batch = batches.next()) {
                for (Batch.Vector column : batch.get().columns()) {
                    if (column instanceof Batch.Secret(Ciphertext values)) {
                        action.accept(values);
                    }
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
