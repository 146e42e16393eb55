package dev.gyre.sql.query.run;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.TestKeys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.Workbench;
import dev.gyre.sql.query.method.JoinedTables;
import dev.gyre.sql.query.method.Split;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.DecryptedResult;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query whose splits go to workers that have only its stored plan. */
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
                "SELECT x * 2, city FROM t WHERE x > 0 AND shop < 2",
                "SELECT m(x, x, shop), COUNT(*) FROM t GROUP BY 1",
                "SELECT name, SUM(x) FROM t LEFT JOIN shops USING (shop) GROUP BY name"
            })
    void givesOneMachinesAnswer(String sql) throws IOException {
        CsvOptions options = CsvOptions.builder().narrow().clear("shop").build();
        try (Workbench bench = new Workbench(folder, TestKeys.simulated()).inPieces(4, Long.MAX_VALUE)) {
            bench.table(
                    "shops",
                    "shop,name\n0,a\n2,b\n",
                    CsvOptions.builder().clear("shop").clear("name").build());
            bench.with(QueryOptions.defaults()
                    .withModel(
                            "m",
                            Path.of(
                                    System.getProperty("gyre.root"),
                                    "gyre-sql/src/test/resources/models/two/lightgbm.onnx")));
            String expected = bench.add(part(0), options).add(part(2), options).ask(sql);
            Path result = folder.resolve("shared.gyre");
            try (Table table = Table.open(bench.files());
                    Query query = bench.inPieces(4, 4).prepare(sql);
                    OutputStream out = Files.newOutputStream(result)) {
                query.runWith(bench.engine(), out, (_, priced, sink) -> {
                    assertThat(priced.splits()).hasSize(6);
                    TableFile first = table.files().getFirst();
                    PhysicalPlan sent = PlanFile.read(PlanFile.write(priced.physical(), first), first);
                    assertThat(sent.washes()).isEqualTo(sql.startsWith("SELECT m("));
                    Supplier<QueryExecution> worker = () -> new QueryExecution(
                            sent, table.files()::get, new JoinedTables(Map.of()), bench.engine(), _ -> {});
                    if (priced.physical().needsMerging()) {
                        inATree(priced.splits(), worker, true, sink);
                    } else {
                        for (Split split : priced.splits()) {
                            worker.get().run(List.of(split), true, sink);
                        }
                    }
                    return 0;
                });
            }
            assertThat(Workbench.text(
                            DecryptedResult.open(result, TestKeys.simulated()).toList()))
                    .isNotEmpty()
                    .isEqualTo(expected);
        }
    }

    /** The halves are merged in reverse, as their order must not matter. */
    private static void inATree(List<Split> splits, Supplier<QueryExecution> worker, boolean deliver, Batch.Sink sink)
            throws IOException {
        int half = splits.size() / 2;
        if (half == 0) {
            worker.get().run(splits, deliver, sink);
            return;
        }
        worker.get()
                .merge(
                        partials -> {
                            inATree(splits.subList(half, splits.size()), worker, false, partials);
                            inATree(splits.subList(0, half), worker, false, partials);
                        },
                        deliver,
                        sink);
    }
}
