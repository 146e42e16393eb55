package dev.gyre.sql.query.method;

import dev.gyre.Ciphertext;
import dev.gyre.sql.table.TableFile;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A split whose clear columns have been read.
 *
 * @param partitions as in its {@link #shape}
 * @param codes the outputs of the {@linkplain Method#lookups lookups} in this file's dictionaries
 */
public record SplitRows(
        TableFile file, Split split, List<RowSet> partitions, Map<String, Ciphertext> codes, JoinedTables joined) {
    public SplitShape shape() {
        return new SplitShape(
                split.file(),
                IntStream.range(split.firstGroup(), split.endGroup())
                        .mapToObj(file::rows)
                        .toList(),
                partitions.stream().map(RowSet::size).toList());
    }
}
