package dev.gyre.sql.query.run;

import dev.gyre.sql.query.method.PartnerSpread;
import dev.gyre.sql.query.method.RowSet;
import dev.gyre.sql.query.method.Split;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import dev.gyre.tfhe.scan.PartnerTree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Measures how partners are spread, on the first rows of a table that pass the clear filter. */
record PartnerSample(Table table) implements PartnerSpread {
    private static final int ROWS = 2_048;

    /** About how many neighbouring rows have their partners expanded together. */
    private static final int WINDOW = 256;

    @Override
    public double leaves(QueryPlan plan, ClearJoin join, boolean firstRows) {
        Map<List<Integer>, IntStream.Builder> windows = new HashMap<>();
        int rows = 0;
        for (RowSet whole : sample(plan)) {
            RowSet partition = firstRows ? whole.slice(0, 1) : whole;
            rows += partition.size();
            for (int id : join.partnerIds()) {
                int[] partners = partition.partners(id);
                for (int row = 0; row < partners.length; row++) {
                    List<Integer> window = List.of(partition.index(row) / WINDOW, partition.repetition(row));
                    windows.computeIfAbsent(window, _ -> IntStream.builder()).add(partners[row]);
                }
            }
        }
        return windows.values().stream()
                        .map(window -> window.build().toArray())
                        .mapToDouble(partners -> new PartnerTree(partners, 0, partners.length).cost())
                        .sum()
                / Math.max(1, rows);
    }

    private Collection<RowSet> sample(QueryPlan plan) {
        ClearPass clear = new ClearPass(plan);
        try {
            for (TableFile file : table.files()) {
                for (int group = 0; group < file.groups(); group++) {
                    var partitions = clear.partition(file, new Split(0, group, group + 1, ROWS));
                    if (!partitions.isEmpty()) {
                        return partitions.values();
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return List.of();
    }
}
