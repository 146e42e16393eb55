package dev.gyre.sql.query.result;

import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.KeyId;
import dev.gyre.sql.query.client.ClientPlan;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.query.client.PartPlan;
import dev.gyre.sql.table.SealedDictionary;
import dev.gyre.sql.table.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes a result file in one pass. The first section holds the SQL text, the {@link ClientPlan}, and each part's column
 * roles. A prepared query has no SQL, a plan that only receives the parts, and then its {@link SealedPlan}. The parts follow in order. Each of their sections starts with a tag: a {@link Batch}; the sealed dictionaries
 * for the batches that follow; or the end of the part.
 */
public final class ResultWriter {
    static final int END = 0;
    static final int DICTIONARIES = 1;
    static final int BATCH = 2;

    private final ContainerWriter container;
    private final Iterator<PartPlan> parts;
    private final long start;
    private int currentFile;

    /** @param roles for each part: one for each column if a group's aggregates may be spread over several batches, and else none */
    public ResultWriter(
            OutputStream out,
            KeyId key,
            String sql,
            ClientPlan finish,
            @Nullable SealedPlan sealed,
            List<List<ColumnRole>> roles)
            throws IOException {
        this.container = new ContainerWriter(out, FileKind.RESULT, key);
        this.parts = finish.parts().iterator();
        this.start = container.section(section -> {
            section.writeString(sql);
            ClientPlanCodec.write(finish, section);
            for (List<ColumnRole> ofPart : roles) {
                section.writeBoolean(!ofPart.isEmpty());
                for (ColumnRole role : ofPart) {
                    section.writeInt(role.ordinal());
                }
            }
            if (sql.isEmpty()) {
                Objects.requireNonNull(sealed).write(section);
            }
        });
    }

    /** Writes the next part, whose batches were computed on this table. */
    public void part(Table table, Batch.Source batches) throws IOException {
        part((file, column) -> table.files().get(file).dictionary(column), batches);
    }

    /** Where a part's dictionaries come from. */
    public interface Dictionaries {
        SealedDictionary of(int file, int column) throws IOException;
    }

    /** Writes the next part. */
    public void part(Dictionaries sealed, Batch.Source batches) throws IOException {
        List<Integer> dictionaries = parts.next().dictionaries();
        currentFile = -1;
        batches.forEach(batch -> {
            if (batch.file() != currentFile && !dictionaries.isEmpty()) {
                currentFile = batch.file();
                container.section(section -> {
                    section.writeByte(DICTIONARIES);
                    for (int column : dictionaries) {
                        sealed.of(batch.file(), column).write(section);
                    }
                });
            }
            container.section(section -> {
                section.writeByte(BATCH);
                BatchCodec.write(batch, section);
            });
        });
        container.section(section -> section.writeByte(END));
    }

    public void finish() throws IOException {
        container.finish(start);
    }
}
