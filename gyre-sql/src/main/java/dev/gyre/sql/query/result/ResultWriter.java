package dev.gyre.sql.query.result;

import dev.gyre.internal.io.ContainerWriter;
import dev.gyre.internal.io.FileKind;
import dev.gyre.internal.io.KeyId;
import dev.gyre.sql.table.SealedDictionary;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Writes a result file in one pass. The first section holds the SQL text and the {@link Finish}.
 * Each later one starts with a tag: a {@link Batch}; the sealed dictionaries for the batches that
 * follow; or the end.
 */
public final class ResultWriter {
    static final int END = 0;
    static final int DICTIONARIES = 1;
    static final int BATCH = 2;

    private final ContainerWriter container;
    private final List<Integer> dictionaries;
    private final List<TableFile> files;
    private final long start;
    private int currentFile = -1;

    public ResultWriter(OutputStream out, KeyId key, String sql, Finish finish, List<TableFile> files)
            throws IOException {
        this.container = new ContainerWriter(out, FileKind.RESULT, key);
        this.dictionaries = finish.dictionaries();
        this.files = files;
        this.start = container.section(section -> {
            section.writeString(sql);
            FinishCodec.write(finish, section);
        });
    }

    public void write(Batch batch) throws IOException {
        if (batch.file() != currentFile && !dictionaries.isEmpty()) {
            currentFile = batch.file();
            container.section(section -> {
                section.writeByte(DICTIONARIES);
                for (int column : dictionaries) {
                    SealedDictionary sealed = files.get(batch.file()).dictionary(column);
                    sealed.write(section);
                }
            });
        }
        container.section(section -> {
            section.writeByte(BATCH);
            BatchCodec.write(batch, section);
        });
    }

    public void finish() throws IOException {
        container.section(section -> section.writeByte(END));
        container.finish(start);
    }
}
