package dev.gyre.sql.query.result;

import dev.gyre.Engine;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.spi.Keys;
import dev.gyre.sql.query.client.ClientPlan;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.table.SealedDictionary;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Writes a result file in one pass. The first section holds the SQL text, the {@link ClientPlan}, and any column roles.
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

    /** @param roles one for each column if a group's aggregates may be spread over several batches, and else none */
    public ResultWriter(
            OutputStream out, Engine engine, String sql, ClientPlan finish, List<ColumnRole> roles, Table table)
            throws IOException {
        this.container = new ContainerWriter(out, FileKind.RESULT, table.keyId().and(Keys.id(engine)));
        this.dictionaries = finish.dictionaries();
        this.files = table.files();
        this.start = container.section(section -> {
            section.writeString(sql);
            ClientPlanCodec.write(finish, section);
            section.writeBoolean(!roles.isEmpty());
            for (ColumnRole role : roles) {
                section.writeInt(role.ordinal());
            }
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
