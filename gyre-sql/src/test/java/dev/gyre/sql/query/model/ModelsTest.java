package dev.gyre.sql.query.model;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.Explanation;
import dev.gyre.sql.query.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Exported models against ONNX Runtime's answers, both of which {@code make.py} wrote. */
class ModelsTest {
    static final Path MODELS = Path.of(System.getProperty("gyre.root"), "gyre-sql/src/test/resources/models");

    private static final List<String> KINDS =
            List.of("linear", "tree", "forest", "boosting", "histogram", "xgboost", "lightgbm");

    /** For ONNX Runtime's own rounding, relative to a score or to 1. */
    private static final double FLOAT_ERROR = 1e-5;

    @TempDir
    Path folder;

    private Workbench bench(Path set) throws IOException {
        return new Workbench(folder, TestKeys.simulated()).add(Files.readString(set.resolve("rows.csv")));
    }

    private static QueryOptions model(Path set, String kind) {
        return QueryOptions.defaults().withModel("m", set.resolve(kind + ".onnx"));
    }

    private static List<String> labels(Path set, String kind) throws IOException {
        return Files.readAllLines(set.resolve(kind + ".csv")).stream()
                .map(line -> line.substring(0, line.indexOf(',')))
                .toList();
    }

    /** Gives the counts of rows, of those too close to call, and of those that differ. */
    private static String check(Workbench bench, Path set, String kind, QueryMethod method) throws IOException {
        String sql = "SELECT m(" + Files.readAllLines(set.resolve("rows.csv")).getFirst() + ") FROM t";
        String stated = bench.with(model(set, kind).withMethod(method))
                .explain(sql)
                .steps()
                .getFirst();
        double error = stated.endsWith("exact") ? 0 : Double.parseDouble(stated.replaceAll("[^\\d.]", ""));
        List<String> expected = Files.readAllLines(set.resolve(kind + ".csv"));
        List<List<Cell>> rows = bench.query(sql).toList();
        assertThat(rows).hasSameSizeAs(expected);
        int close = 0, different = 0;
        for (int row = 0; row < rows.size(); row++) {
            String[] cells = expected.get(row).split(",", -1);
            String got = rows.get(row).getFirst().toString(), where = set + " " + kind + ", row " + row;
            if (cells.length == 1) {
                double value = Double.parseDouble(cells[0]);
                assertThat(Double.parseDouble(got))
                        .as(where)
                        .isCloseTo(value, within(error + FLOAT_ERROR * Math.max(1, Math.abs(value))));
            } else if (Double.parseDouble(cells[1]) > 2 * error + FLOAT_ERROR) {
                assertThat(got).as(where).isEqualTo(cells[0]);
            } else {
                close++;
                different += got.equals(cells[0]) ? 0 : 1;
            }
        }
        assertThat(close).isLessThan(rows.size() / 5);
        return "%s %s: %d rows, %d too close to call, of which %d differ; error %s"
                .formatted(set.getFileName(), kind, rows.size(), close, different, error);
    }

    @Test
    void scansAgreeWithOnnxRuntime() throws IOException {
        andSoOnTheOtherSets("three");
    }

    @ParameterizedTest
    @ValueSource(strings = {"two", "value"})
    @Tag("full")
    void andSoOnTheOtherSets(String name) throws IOException {
        try (Workbench bench = bench(MODELS.resolve(name))) {
            for (String kind : KINDS) {
                check(bench, MODELS.resolve(name), kind, QueryMethod.SCAN);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"categories", "bagged"})
    void soDoLightGbmsCategoriesAndItsForest(String kind) throws IOException {
        try (Workbench bench = bench(MODELS.resolve("value"))) {
            check(bench, MODELS.resolve("value"), kind, QueryMethod.SCAN);
        }
    }

    @Test
    void soDoModelsOfDoublesAndOfDataFrames() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            bench.add(
                    Files.readString(MODELS.resolve("typed.csv")),
                    CsvOptions.builder().narrow().build());
            for (String kind : List.of("logistic", "linear", "forest", "frame", "mixed")) {
                assertThat(bench.with(model(MODELS, "typed-" + kind))
                                .query("SELECT m(x0, x1, x2), " + kind + " FROM t")
                                .toList())
                        .as(kind)
                        .hasSize(30)
                        .allSatisfy(row -> assertThat(
                                        Double.parseDouble(row.getFirst().toString()))
                                .isCloseTo(Double.parseDouble(row.getLast().toString()), within(1e-4)));
            }
        }
    }

    @Test
    void theKeyHolderFinishesOnPredictionsAndIsSentNoMore() throws IOException {
        Path set = MODELS.resolve("two");
        try (Workbench bench = bench(set)) {
            Set<Long> sizes = new HashSet<>();
            for (String kind : List.of("linear", "tree", "forest")) {
                assertThat(bench.with(model(set, kind)).ask("SELECT ROUND(SQRT(m(x0, x1, x2) + 2)) FROM t"))
                        .isEqualTo(labels(set, kind).stream()
                                .map(label -> label.equals("7") ? "3" : "0")
                                .collect(joining("; ")));
                sizes.add(Files.size(bench.result()));
            }
            assertThat(sizes).hasSize(1);
            double[] values = Files.readAllLines(MODELS.resolve("value/tree.csv")).stream()
                    .mapToDouble(Double::parseDouble)
                    .sorted()
                    .toArray();
            assertThat(Double.parseDouble(bench.with(model(MODELS.resolve("value"), "tree"))
                            .ask("SELECT MEDIAN(m(x0, x1, x2)) FROM t")))
                    .isCloseTo((values[19] + values[20]) / 2, within(1e-3));
        }
    }

    /** With {@code -Dgyre.models=FOLDER}, it takes the sets there, such as the public ones. */
    @Test
    @Tag("full")
    void everySetAgreesWithOnnxRuntime() throws IOException {
        String other = System.getProperty("gyre.models");
        try (Stream<Path> sets = Files.list(other == null ? MODELS : Path.of(other))) {
            for (Path set : sets.filter(Files::isDirectory).sorted().toList()) {
                Files.deleteIfExists(folder.resolve("people.gyre"));
                try (Workbench bench = bench(set)) {
                    for (String kind : KINDS) {
                        System.out.println(
                                check(bench, set, kind, other == null ? QueryMethod.BOOTSTRAP : QueryMethod.AUTO));
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"SCAN, false", "BOOTSTRAP, false", "AUTO, true"})
    @Tag("full")
    void filtersAndGroupsByALabel(QueryMethod method, boolean publicKey) throws IOException {
        Path set = MODELS.resolve("three");
        List<String> labels = labels(set, "lightgbm");
        Path schema = Files.writeString(
                folder.resolve("schema"), "x0 = uint7 not null\nx1 = decimal(5,2)\nx2 = decimal(2,1) not null\n");
        try (Workbench bench = new Workbench(folder, TestKeys.simulated()).inPieces(16, 16)) {
            (publicKey ? bench.underPublicKey() : bench)
                    .add(
                            Files.readString(set.resolve("rows.csv")),
                            CsvOptions.builder().schema(schema).build())
                    .with(model(set, "lightgbm").withMethod(method));
            assertThat(bench.ask("SELECT m(x0, x1, x2), COUNT(*) FROM t GROUP BY 1 ORDER BY 1"))
                    .isEqualTo(
                            labels.stream()
                                    .collect(groupingBy(label -> label, TreeMap::new, counting()))
                                    .entrySet()
                                    .stream()
                                    .map(entry -> entry.getKey() + "," + entry.getValue())
                                    .collect(joining("; ")));
            assertThat(bench.ask("SELECT COUNT(*) FROM (SELECT m(x0, x1, x2) AS p FROM t) s WHERE p = 'high'"))
                    .isEqualTo(
                            Long.toString(labels.stream().filter("high"::equals).count()));
        }
    }

    @Test
    void oneTreeMakesAGroupForEachLabelAndForNoNumberBetween() throws IOException {
        Path set = MODELS.resolve("two");
        try (Workbench bench = bench(set)) {
            Set<Long> sizes = new HashSet<>();
            for (String kind : List.of("tree", "forest")) {
                assertThat(bench.with(model(set, kind)).ask("SELECT m(x0, x1, x2) FROM t GROUP BY 1 ORDER BY 1"))
                        .isEqualTo("-2; 7");
                sizes.add(Files.size(bench.result()));
            }
            assertThat(sizes).hasSize(1);
        }
    }

    @Test
    void rowsThatFailAFilterLeaveTheOthersAlone() throws IOException {
        Path set = MODELS.resolve("two");
        List<String> labels = labels(set, "linear"), rows = Files.readAllLines(set.resolve("rows.csv"));
        try (Workbench bench = bench(set).with(model(set, "linear").withMethod(QueryMethod.SCAN))) {
            assertThat(bench.ask("SELECT m(x0, x1, x2) FROM t WHERE x0 BETWEEN 50 AND 69"))
                    .isEqualTo(IntStream.range(0, labels.size())
                            .filter(row -> rows.get(row + 1).matches("[56].*"))
                            .mapToObj(labels::get)
                            .collect(joining("; ")));
        }
    }

    @Test
    void takesClearColumnsAndConstants() throws IOException {
        Path set = MODELS.resolve("two");
        List<String> labels = labels(set, "xgboost"), rows = Files.readAllLines(set.resolve("rows.csv"));
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            bench.add(String.join("\n", rows), CsvOptions.builder().clear("x0").build())
                    .with(model(set, "xgboost"));
            assertThat(bench.ask("SELECT m(x0, x1, x2) FROM t")).isEqualTo(String.join("; ", labels));
            assertThat(bench.ask("SELECT m(" + rows.get(1).replace(",,", ",NULL,") + ")"))
                    .isEqualTo(labels.getFirst());
        }
    }

    @Test
    void aSumOfValuesIsOneScanAndLeavesAsBlocks() throws IOException {
        Path set = MODELS.resolve("value");
        double sum = Files.readAllLines(set.resolve("xgboost.csv")).stream()
                .mapToDouble(Double::parseDouble)
                .sum();
        try (Workbench bench = bench(set).with(model(set, "xgboost"))) {
            assertThat(Double.parseDouble(bench.ask("SELECT SUM(m(x0, x1, x2)) FROM t")))
                    .isCloseTo(sum, within(1e-3));
            assertThat(bench.bootstraps()).isBetween(1L, 500L);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT x1, m(x0, x1, x2) FROM t LIMIT 3         | false
            SELECT x1, m(x0, x1, x2) FROM t LIMIT 3         | true
            SELECT MAX(m(x0, x1, x2)) FROM t                | false
            SELECT m(x0, x1, x2) FROM t LIMIT 0             | false
            """)
    void washingIsPricedAsItRuns(String sql, boolean squash) throws IOException {
        Path set = MODELS.resolve("two");
        try (Workbench bench = new Workbench(
                folder, TestKeys.simulated(), ServerKey.Feature.COMPRESSION, ServerKey.Feature.SQUASHING)) {
            bench.add(Files.readString(set.resolve("rows.csv")))
                    .with(model(set, "tree").withSquash(squash));
            Explanation plan = bench.explain(sql);
            bench.ask(sql);
            assertThat(plan.steps()).anyMatch(step -> step.startsWith("Wash"));
            assertThat(bench.bootstraps()).isEqualTo(plan.cost().bootstraps());
        }
    }

    /** If the same table, key and model gave the same bytes, the key holder could test a guess of the model. */
    @Test
    @Tag("full")
    void aResultCannotBeComputedAgain() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.real())) {
            bench.add("x0\n20\n80\n", CsvOptions.builder().narrow().build())
                    .with(model(MODELS.resolve("two"), "linear").withMethod(QueryMethod.BOOTSTRAP));
            // A block has 16 KB, and a file's salt and checksums have far less.
            assertThat(bytesThatDiffer(bench, "SELECT x0 < 50 FROM t")).isLessThan(500);
            assertThat(bytesThatDiffer(bench, "SELECT m(x0, 0, 2) > 0 FROM t")).isGreaterThan(5_000);
            assertThat(bytesThatDiffer(bench, "SELECT MAX(m(x0, 0, 2)) FROM t")).isGreaterThan(5_000);
        }
    }

    private static long bytesThatDiffer(Workbench bench, String sql) throws IOException {
        String answer = bench.ask(sql);
        byte[] first = Files.readAllBytes(bench.result());
        assertThat(bench.ask(sql)).isEqualTo(answer);
        byte[] second = Files.readAllBytes(bench.result());
        return IntStream.range(0, first.length)
                .filter(i -> first[i] != second[i])
                .count();
    }

    /** The plan is in the result, and each block has a fixed size. So a result that held anything of a model would differ in size. */
    @Test
    @Tag("full")
    void aResultHoldsTheLabelAlone() throws IOException {
        Path set = MODELS.resolve("two");
        try (Workbench bench = bench(set)) {
            long size = 0;
            for (String kind : List.of("linear", "tree", "forest")) {
                bench.with(model(set, kind))
                        .query("SELECT m(x0, x1, x2) FROM t")
                        .toList();
                assertThat(size).isIn(0L, Files.size(bench.result()));
                size = Files.size(bench.result());
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT m(x0, x1) FROM t                                     | M takes 3 arguments, not 2
            SELECT m(x0, x1, 'a') FROM t                                | M needs a number
            SELECT m(x0, x1, x1 / x2) FROM t                            | a quotient of columns
            SELECT m(MAX(x0), 1, 2) FROM t                              | a model stays at the server
            SELECT m(x0, x1, EXP(x2)) FROM t                            | a model stays at the server
            SELECT m(a.x0, b.x1, 1) FROM t a JOIN t b ON a.x2 = b.x2    | a model stays at the server
            SELECT 1 FROM t a LEFT JOIN t b ON m(a.x0, b.x1, 1) > 0     | a model stays at the server
            SELECT m(x0, x1, x2), RANK() OVER (ORDER BY x0) FROM t      | a model stays at the server
            """)
    void refuses(String sql, String reason) throws IOException {
        Path set = MODELS.resolve("two");
        try (Workbench bench = bench(set).with(model(set, "linear"))) {
            assertThatThrownBy(() -> bench.explain(sql))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContaining(reason);
            assertThatThrownBy(() -> bench.query(sql))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContaining(reason);
        }
    }

    @Test
    void refusesADataFramesColumnsInAnotherOrder() throws IOException {
        try (Workbench bench = bench(MODELS.resolve("two")).with(model(MODELS, "typed-frame"))) {
            assertThatThrownBy(() -> bench.explain("SELECT m(x0, t.X2, x1) FROM t"))
                    .hasMessageContaining("M was trained with X2 as argument 3 and x1 as argument 2");
            for (String meant : List.of("x0, x2, x2", "x0, x2 + 0, x1 + 0")) {
                assertThat(bench.explain("SELECT m(" + meant + ") FROM t").steps())
                        .isNotEmpty();
            }
        }
    }

    @Test
    void refusesOtherOperatorsFilesAndNames() throws IOException {
        Path set = MODELS.resolve("two");
        String sql = "SELECT COUNT(*) FROM t";
        try (Workbench bench = bench(set)) {
            assertThatThrownBy(() -> bench.with(model(MODELS, "network")).explain(sql))
                    .hasMessageMatching(".*network.onnx has the operator \\w+, which Gyre cannot compute");
            assertThatThrownBy(() -> bench.with(model(MODELS, "typed-hot")).explain(sql))
                    .hasMessageContaining("has the operator OneHotEncoder,");
            assertThatThrownBy(() -> bench.with(model(MODELS, "typed-cut")).explain(sql))
                    .hasMessageContaining("a Cast that cuts fractions off");
            assertThatThrownBy(() -> bench.with(QueryOptions.defaults().withModel("m", set.resolve("rows.csv")))
                            .explain(sql))
                    .hasMessageContaining("rows.csv is not a sound ONNX model");
            assertThatThrownBy(() -> bench.with(QueryOptions.defaults().withModel("m", set))
                            .explain(sql))
                    .hasMessageContaining("two is a folder");
            assertThatThrownBy(() -> bench.with(QueryOptions.defaults().withModel("sum", set.resolve("tree.onnx")))
                            .explain(sql))
                    .hasMessageContaining("SUM is a function of SQL");
            assertThatThrownBy(() -> bench.with(model(set, "tree")).hide(sql))
                    .hasMessageContaining("a prepared query cannot call a model");
        }
    }

    @OnEveryDevice
    @Tag("full")
    void predictsUnderRealKeys(Device device) throws IOException {
        Path set = MODELS.resolve("two"), table = folder.resolve("t.gyre"), result = folder.resolve("result.gyre");
        int rows = device instanceof HostDevice ? 3 : 40;
        ClientKey key = TestKeys.real();
        Path csv = Files.write(
                folder.resolve("t.csv"),
                Files.readAllLines(set.resolve("rows.csv")).subList(0, rows + 1));
        Tables.encrypt(csv, key, table, CsvOptions.builder().narrow().build(), Progress.NONE);
        try (Engine engine =
                Engine.open(key.serverKey(), EngineOptions.defaults().withDevices(device.name()))) {
            for (String kind : List.of("lightgbm", "linear")) {
                Path onnx = set.resolve(kind + ".onnx");
                QueryOptions options = QueryOptions.defaults().withModel("risk", onnx);
                Tables.query(
                        List.of(table),
                        "SELECT risk(x0, x1, x2) FROM t",
                        engine,
                        result,
                        options.withMethod(QueryMethod.SCAN),
                        Progress.NONE);
                assertThat(Workbench.text(Tables.decrypt(result, key).toList()))
                        .isEqualTo(String.join("; ", labels(set, kind).subList(0, rows)));
            }
        }
    }
}
