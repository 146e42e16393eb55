package dev.gyre.sql.query.run;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.TestKeys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.query.Workbench;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.Planner;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.DecryptedResult;
import dev.gyre.sql.query.result.ResultWriter;
import dev.gyre.sql.table.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query whose splits go to workers that share nothing, and that each plan it for themselves. */
class SharedWorkTest {
    @TempDir
    Path folder;

    private static String part(int first) {
        return IntStream.range(first, first + 12)
                .mapToObj(i -> i % 3 + "," + (i * 37 % 200 - 100) + ",c" + (first + i % 4))
                .collect(joining("\n", "shop,x,city\n", "\n"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT COUNT(*), SUM(x), MIN(x), MAX(shop) FROM t WHERE city <> 'c2'",
                "SELECT shop, city, AVG(x) FROM t GROUP BY shop, city",
                "SELECT x * 2, city FROM t WHERE x > 0 AND shop < 2"
            })
    void givesOneMachinesAnswer(String sql) throws IOException {
        CsvOptions options = CsvOptions.builder().narrow().clear("shop").build();
        try (Workbench bench = new Workbench(folder, TestKeys.simulated()).inPieces(4, Long.MAX_VALUE)) {
            String expected = bench.add(part(0), options).add(part(2), options).ask(sql);
            Path result = folder.resolve("shared.gyre");
            try (Table table = Table.open(bench.files());
                    OutputStream out = Files.newOutputStream(result)) {
                Steps steps = steps(sql, table);
                List<Split> splits = Survey.of(steps, table.files(), 4).splits();
                assertThat(splits).hasSize(6);
                ResultWriter writer =
                        new ResultWriter(out, table.keyId(), sql, steps.plan().finish(), table.files());
                if (steps.plan().aggregates()) {
                    worker(sql, table, bench).deliver(inATree(splits, sql, table, bench), writer::write);
                } else {
                    for (Split split : splits) {
                        worker(sql, table, bench).run(List.of(split), writer::write);
                    }
                }
                writer.finish();
            }
            assertThat(Workbench.text(
                            DecryptedResult.open(result, TestKeys.simulated()).toList()))
                    .isNotEmpty()
                    .isEqualTo(expected);
        }
    }

    /** The halves are merged in reverse, as their order must not matter. */
    private static List<Batch> inATree(List<Split> splits, String sql, Table table, Workbench bench)
            throws IOException {
        Execution worker = worker(sql, table, bench);
        int half = splits.size() / 2;
        return half == 0
                ? worker.aggregate(splits)
                : worker.merge(
                        inATree(splits.subList(half, splits.size()), sql, table, bench),
                        inATree(splits.subList(0, half), sql, table, bench));
    }

    private static Execution worker(String sql, Table table, Workbench bench) {
        return new Execution(steps(sql, table), table.files()::get, bench.engine(), _ -> {});
    }

    private static Steps steps(String sql, Table table) {
        return new Steps(Planner.plan(sql, Catalog.of(table.files())), table.schema(), Delivery.PLAIN);
    }
}
