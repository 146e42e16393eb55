package dev.gyre.sql.query.prepared;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.Workbench;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.query.result.SealedPlan;
import dev.gyre.sql.query.run.PlanFile;
import dev.gyre.tfhe.scan.Total;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PreparedQueryTest {
    private static final String PATIENTS = """
            id,age,weight,diagnosis,seen,delta,smoker,ward,passport
            1,34,70.5,flu,2024-01-05,-3,true,east,P1
            2,61,82.0,HIV,2024-02-11,4,false,west,P2
            3,,64.2,gout,2024-02-29,0,false,east,P3
            4,47,91.7,,2024-03-30,-8,true,north,P4
            5,29,58.9,flu,2024-07-01,7,false,west,P5
            6,61,77.3,asthma,2024-12-31,-1,true,east,P6
            """;

    @TempDir
    Path folder;

    /** A query with a place for constants, and some that differ in every way that could show. */
    static Stream<Arguments> shapes() {
        List<String> numbers = List.of("61", "0", "-7", "70.5", "46.999999999", "100000000000000000000000");
        List<String> words =
                List.of("'HIV'", "'flu'", "'no such word at all'", "''", "'zzz'", "'" + "x".repeat(30_000) + "'");
        List<String> suffixes = List.of("''", "'x'");
        List<String> days =
                List.of("DATE '2024-02-29'", "'1900-01-01'", "DATE '2024-01-31' + INTERVAL '1' MONTH", "'9999-12-31'");
        return Stream.of(
                Arguments.of("SELECT COUNT(*) FROM t WHERE age = %s", numbers),
                Arguments.of("SELECT id FROM t WHERE weight < %s OR delta >= %1$s", numbers),
                Arguments.of("SELECT SUM(age) FROM t WHERE age BETWEEN %s AND 61", numbers),
                Arguments.of("SELECT COUNT(*) FROM t WHERE delta * (%s) + 2 > 9 OR age - id < %1$s", numbers),
                Arguments.of("SELECT SUM(weight * (%s - delta)), AVG(age + %1$s) FROM t", numbers),
                Arguments.of(
                        "SELECT SUM(CASE WHEN smoker THEN %s WHEN age > 40 THEN id ELSE delta END) FROM t", numbers),
                Arguments.of("SELECT COUNT(CASE WHEN age > %s THEN 1 END), MAX(delta * (%1$s)) FROM t", numbers),
                Arguments.of(
                        "SELECT delta + %s AS k, COUNT(*) FROM t GROUP BY 1 HAVING SUM(age) > %1$s ORDER BY 1",
                        numbers),
                Arguments.of(
                        "SELECT id, COALESCE(age, id, %s), LEAST(weight, %1$s), %1$s FROM t WHERE id < 5", numbers),
                Arguments.of("SELECT id / (%s), COUNT(*) FROM t GROUP BY 1 ORDER BY 1", List.of("1", "2", "1000", "0")),
                Arguments.of("SELECT SUM(weight / %s) FROM t", List.of("1", "3", "0.25")),
                Arguments.of(
                        "SELECT SUM(id) FROM t WHERE age IN (%s)",
                        List.of("61", "61, 61", "29, 34, 47", "1, 2.5, 61, 999")),
                Arguments.of("SELECT COUNT(*) FROM t WHERE smoker = %s", List.of("TRUE", "FALSE", "1", "'false'")),
                Arguments.of("SELECT id FROM t WHERE seen <= %s", days),
                Arguments.of(
                        "SELECT id FROM t WHERE seen + INTERVAL '%s' DAY > '2024-03-01'", List.of("0", "1", "400")),
                Arguments.of(
                        "SELECT id FROM t WHERE seen + INTERVAL '%s' MONTH > '2024-03-01'", List.of("-12", "0", "400")),
                Arguments.of("SELECT id FROM t WHERE seen + %s * INTERVAL '1' MONTH > '2024-03-01'", List.of("0", "5")),
                Arguments.of(
                        "SELECT id FROM t WHERE seen + id * INTERVAL '%s' MONTH > '2024-06-01'", List.of("1", "7")),
                Arguments.of("SELECT COUNT(*) FROM t GROUP BY age < 30, age < %s ORDER BY 1", List.of("30", "40")),
                Arguments.of(
                        "SELECT age < 30, COUNT(*) FROM t GROUP BY ROLLUP (age < 30, age < %s) ORDER BY 1, 2",
                        List.of("30", "40")),
                Arguments.of(
                        "SELECT id FROM t, (SELECT COUNT(*) AS n FROM t) c WHERE smoker AND n = %s",
                        List.of("6", "1.5", "-1")),
                Arguments.of(
                        "SELECT COUNT(*) FROM t, (SELECT %s AS c UNION SELECT %1$s + 1) u WHERE smoker AND delta < c",
                        List.of("2", "1000", "0.55")),
                Arguments.of(
                        "SELECT smoker, ROUND(SUM(age) * (%s) / 7, 2) FROM t GROUP BY 1 HAVING COUNT(*) > %1$s ORDER BY 1",
                        List.of("0", "2.5", "1000")),
                Arguments.of("SELECT id FROM t WHERE delta = %s", List.of("-8", "-1", "0", "7", "8", "-9")),
                Arguments.of("SELECT SUM(id) FROM t WHERE diagnosis BETWEEN 'a' AND %s OR %1$s < diagnosis", words),
                Arguments.of(
                        "SELECT SUM(id) FROM t WHERE diagnosis ILIKE %s", List.of("'%'", "'hiv'", "'%u%'", "'_q'")),
                Arguments.of(
                        "SELECT SUM(id) FROM t WHERE LENGTH(diagnosis) > %s OR UPPER(diagnosis) = 'FLU'",
                        List.of("0", "3.5")),
                Arguments.of(
                        "SELECT SUM(id) FROM t WHERE ward = %s OR passport = %1$s",
                        List.of("'east'", "'P5'", "'none'")),
                Arguments.of(
                        "SELECT SUM(id) FROM t WHERE ward LIKE %s OR ward::TEXT < %1$s", List.of("'%'", "'w%'", "'a'")),
                Arguments.of("SELECT MAX(ward) FROM t WHERE ward < %s", List.of("'west'", "'east'", "'north'")),
                Arguments.of(
                        "SELECT MIN(CASE WHEN smoker THEN ward ELSE %s END) FROM t GROUP BY NULLIF(ward, %1$s) < 'east'",
                        List.of("'west'", "'none'")),
                Arguments.of(
                        "SELECT COUNT(*) FROM t WHERE age > %s UNION ALL SELECT COUNT(*) FROM t WHERE age > 61",
                        numbers),
                Arguments.of(
                        "SELECT a.smoker, SUM(a.age * (%s)) FROM t a JOIN t b ON a.smoker = b.smoker AND a.delta < b.id * (%1$s) GROUP BY 1 ORDER BY 1",
                        numbers),
                Arguments.of("SELECT DISTINCT age + %s FROM t ORDER BY age + %1$s", List.of("0", "2.5")),
                Arguments.of("SELECT id, diagnosis FROM t WHERE diagnosis = %s", words),
                Arguments.of("SELECT SUM(id) FROM t WHERE 9 / LENGTH(CONCAT(diagnosis, %s)) > 1", suffixes),
                Arguments.of("SELECT id FROM t WHERE SQRT(LENGTH(CONCAT(diagnosis, %s)) - 1) > 1", suffixes),
                Arguments.of("SELECT id FROM t WHERE CONCAT(diagnosis, %s) LIKE '%%x'", suffixes),
                Arguments.of("SELECT id FROM t WHERE SQRT(LENGTH(IFNULL(diagnosis, %s)) - 1) > 1", suffixes),
                Arguments.of("SELECT id FROM t WHERE TRY_CAST(diagnosis AS INT) > %s", List.of("0", "2.5")),
                Arguments.of("SELECT id FROM t WHERE REGEXP_SUBSTR(diagnosis, %s) < 'g'", List.of("'.'", "'^x+'")),
                Arguments.of(
                        "SELECT COUNT(*) FROM t JOIN GENERATE_SERIES(%s) g ON delta = g WHERE seen <= '2024-03-01 23:59'",
                        List.of("0, 0", "-3, 900", "0.5, 2, 0.5")),
                Arguments.of(
                        "SELECT COUNT(*) FROM t GROUP BY DATE_BIN(%s, seen, '2024-01-01') ORDER BY 1",
                        List.of("'1 day'", "'0.5 seconds'", "'900 days'")),
                Arguments.of("SELECT COUNT(*) FROM t WHERE diagnosis ~* %s", List.of("''", "'^F(l|x)+'")),
                Arguments.of("SELECT id FROM t WHERE COALESCE(diagnosis, %s) || %1$s < 'g'", suffixes),
                Arguments.of(
                        "SELECT id FROM t WHERE CASE WHEN diagnosis IS NULL THEN %s ELSE diagnosis END LIKE 'x'",
                        suffixes),
                Arguments.of("SELECT id FROM t WHERE SQRT(CAST(diagnosis IS NULL AS INT) - %s) > 0", List.of("0", "2")),
                Arguments.of("SELECT id FROM t WHERE 1 / CAST(diagnosis = %s AS INT) > 0", List.of("'flu'", "''")),
                Arguments.of("SELECT id FROM t WHERE NULLIF(diagnosis, %s) < 'g'", List.of("'flu'", "'none'")),
                Arguments.of("SELECT SUM(NULLIF(age, %s)), MAX(NULLIF(%1$s, delta)) FROM t", List.of("61", "0.5")),
                Arguments.of(
                        "SELECT diagnosis, COUNT(*) FROM t WHERE diagnosis NOT IN (%s, 'flu') GROUP BY 1 ORDER BY 1",
                        words),
                Arguments.of(
                        "SELECT CASE WHEN age < 40 THEN %s ELSE 'flu' END, COUNT(*) FROM t GROUP BY 1 ORDER BY 1",
                        words));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void thePlanAndItsSizeAreTheSameForAnyConstants(String shape, List<String> constants) throws IOException {
        try (Workbench bench = patients()) {
            Set<List<?>> views = new HashSet<>();
            for (String constant : constants) {
                byte[] file = bench.hide(shape.formatted(constant));
                views.add(List.of(file.length, plans(file)));
            }
            assertThat(views).hasSize(1);
        }
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("shapes")
    void soAreTheWorkAndTheSizeOfTheRightAnswer(String shape, List<String> constants) throws IOException {
        try (Workbench bench = patients()) {
            Set<List<?>> views = new HashSet<>();
            for (String constant : constants) {
                String sql = shape.formatted(constant);
                String expected =
                        bench.hiding(false).with(QueryOptions.defaults()).ask(sql);
                for (QueryMethod method : List.of(QueryMethod.AUTO, QueryMethod.BOOTSTRAP)) {
                    bench.hiding(true).with(QueryOptions.defaults().withMethod(method));
                    assertThat(bench.ask(sql)).as("%s by %s", sql, method).isEqualTo(expected);
                    views.add(List.of(method, Files.size(bench.result()), bench.outcome()));
                }
            }
            assertThat(views).hasSize(2);
        }
    }

    private Workbench patients() throws IOException {
        CsvOptions options = CsvOptions.builder()
                .narrow()
                .type("ward", "enum('west', 'east', 'north')")
                .type("passport", "varchar(4)")
                .build();
        return new Workbench(folder, TestKeys.simulated(), ServerKey.Feature.COMPRESSION).add(PATIENTS, options);
    }

    /** The stored plans, byte for byte, apart from the container's random salt. */
    private static List<String> plans(byte[] file) throws IOException {
        PreparedQuery query = PreparedQuery.read("q", new ByteArrayInputStream(file));
        List<String> plans = new ArrayList<>(query.disclosure());
        for (PreparedQuery.Piece piece : query.fragments()) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            ContainerWriter.write(bytes, FileKind.PLAN, query.key(), out -> {
                PlanFile.writePlan(piece.plan(), out);
                out.writeLong(0);
            });
            plans.add(ContainerReader.of("q", new ByteArrayInputStream(bytes.toByteArray()), FileKind.PLAN)
                    .section(in -> {
                        StringBuilder content = new StringBuilder();
                        try {
                            while (true) {
                                content.append(in.readByte("a byte")).append(' ');
                            }
                        } catch (GyreException _) {
                            return content.toString();
                        }
                    }));
        }
        return plans;
    }

    @Test
    @Tag("gpu")
    @Tag("full")
    void underRealKeysNoFileShowsAConstantOrAHeading() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.real())) {
            bench.add(PATIENTS).hiding(true);
            String sql = "SELECT SUM(id) AS stigma FROM t WHERE diagnosis = 'asthma' OR delta < -4";
            for (QueryMethod method : List.of(QueryMethod.SCAN, QueryMethod.BOOTSTRAP)) {
                assertThat(bench.with(QueryOptions.defaults().withMethod(method))
                                .ask(sql))
                        .isEqualTo("10");
                for (byte[] file : List.of(bench.hide(sql), Files.readAllBytes(bench.result()))) {
                    assertThat(new String(file, ISO_8859_1)).doesNotContain("asthma", "stigma", "SELECT");
                }
            }
            assertThat(bench.with(QueryOptions.defaults().withMaxRows(2))
                            .ask("SELECT id, weight FROM t WHERE age = 61"))
                    .isEqualTo("2,82.0; 6,77.3");
        }
    }

    @Test
    @Tag("gpu")
    @Tag("full")
    void powerSumsDecodeUnderRealKeys() throws IOException {
        String csv = IntStream.range(0, 600)
                .mapToObj(row -> row + "," + row % 299)
                .collect(Collectors.joining("\n", "id,x\n", "\n"));
        try (Workbench bench = new Workbench(folder, TestKeys.real())) {
            bench.add(csv).hiding(true).with(QueryOptions.defaults().withMaxRows(3));
            assertThat(bench.ask("SELECT id FROM t WHERE x = 1")).isEqualTo("1; 300; 599");
            assertThat(Files.size(bench.result())).isLessThan(7L * Total.SHORT_BYTES + (1 << 15));
        }
    }

    @Test
    void whatCouldNotBeHiddenIsRefused() throws IOException {
        byte[] noise = new byte[45_000];
        new Random(1).nextBytes(noise);
        try (Workbench bench = patients()) {
            assertThatThrownBy(() -> bench.hide("SELECT SUM(weight / 0) FROM t"))
                    .hasMessageContaining("division by zero");
            assertThatThrownBy(() -> bench.hide("SELECT id FROM t WHERE diagnosis || '"
                            + Base64.getEncoder().encodeToString(noise) + "' = passport"))
                    .hasMessageContaining("the limit for its tables");
        }
    }

    @Test
    void aTrialAnswersADivisionByZero() throws IOException {
        try (Workbench bench = patients()) {
            try (Query query =
                    bench.prepare("SELECT SUM(weight / 0), COUNT(*) FROM t").hiding(TestKeys.simulated())) {
                AtomicFile.replace(bench.result(), out -> query.run(bench.engine(), out, Progress.NONE));
            }
            assertThat(Workbench.text(
                            Tables.decrypt(bench.result(), TestKeys.simulated()).toList()))
                    .isEqualTo("NULL,6");
        }
    }

    /** Words that sort as their rows do. Every other one ends in a y, but for two that end in a z. */
    private Workbench words(int room) throws IOException {
        String csv = IntStream.range(0, 80)
                .mapToObj(row -> "%d,w%02d%s".formatted(row, row, row % 2 == 0 ? row % 40 == 0 ? "z" : "y" : ""))
                .collect(Collectors.joining("\n", "id,word\n", "\n80,\n"));
        return new Workbench(folder, TestKeys.simulated())
                .add(
                        csv,
                        CsvOptions.builder()
                                .narrow()
                                .type("word", "text(" + room + ") null")
                                .build())
                .hiding(true);
    }

    @Test
    void anAggregateUnderAConditionOnALargeDictionarySendsNoRows() throws IOException {
        try (Workbench bench = words(4_096)) {
            assertThat(bench.ask("SELECT SUM(id) FROM t WHERE word LIKE '%z' AND id > 1"))
                    .isEqualTo("40");
            assertThat(bench.outcome().rowsSent()).isZero();
            assertThat(plans(bench.hide("SELECT SUM(id) FROM t WHERE word LIKE '%z'")))
                    .isEqualTo(plans(bench.hide("SELECT SUM(id) FROM t WHERE word LIKE 'w01'")));
        }
    }

    @Test
    @Tag("full")
    void aLookupTakesAnySetOfALargeDictionary() throws IOException {
        try (Workbench bench = words(4_096).with(QueryOptions.defaults().withMaxRows(3))) {
            assertThat(bench.ask("SELECT id FROM t WHERE word LIKE '%y' AND id < 7"))
                    .isEqualTo("2; 4; 6");
        }
    }

    @Test
    @Tag("full")
    void aLookupTakesAFewRangesOfTheLargestDictionary() throws IOException {
        try (Workbench bench = words(65_536).with(QueryOptions.defaults().withMaxRows(3))) {
            assertThat(bench.ask("SELECT id FROM t WHERE word LIKE '%z'")).isEqualTo("0; 40");
            Query.Outcome work = bench.outcome();
            assertThat(bench.ask("SELECT id FROM t WHERE word LIKE 'none'")).isEmpty();
            assertThat(bench.outcome()).isEqualTo(work);
            assertThatThrownBy(() -> bench.hide("SELECT id FROM t WHERE word LIKE '%y'"))
                    .hasMessageContaining("38 separate stretches");
        }
    }

    @Test
    void aLookupSendsOnlyItsRowsOfVarcharsAndOfNullableClearNumbers() throws IOException {
        String csv = IntStream.range(0, 2_000)
                .mapToObj(row -> row % 999 + "," + (row == 999 ? "," : -row + ",Åse " + row))
                .collect(Collectors.joining("\n", "k,debt,name\n", "\n"));
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            bench.add(
                            csv,
                            CsvOptions.builder()
                                    .narrow()
                                    .clear("debt")
                                    .type("name", "varchar(64) null")
                                    .build())
                    .hiding(true)
                    .with(QueryOptions.defaults().withMaxRows(3));
            assertThat(bench.ask("SELECT debt, name FROM t WHERE k = 0"))
                    .isEqualTo("0,Åse 0; NULL,NULL; -1998,Åse 1998");
            assertThat(Files.size(bench.result())).isLessThan(6 * Total.SHORT_BYTES + 36_000);
        }
    }

    @Test
    void whatStaysVisibleIsListed() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            bench.add(PATIENTS, CsvOptions.builder().narrow().clear("id").build());
            byte[] file = bench.hide("SELECT SUM(weight * 1.1) FROM t WHERE id > 2 AND diagnosis = 'HIV'");

            assertThat(String.join(
                            "\n",
                            PreparedQuery.read("q", new ByteArrayInputStream(file))
                                    .disclosure()))
                    .contains("2 < id", "diagnosis = ?", "SUM(weight)", "1 encrypted")
                    .doesNotContain("HIV", "11");
        }
    }

    @Test
    void itIsBoundToItsKeyItsSchemaAndItsDictionaries() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            byte[] text = bench.add(PATIENTS).hide("SELECT COUNT(*) FROM t WHERE age = 61");
            bench.files().clear();
            Files.delete(folder.resolve("people.gyre"));
            bench.add(PATIENTS);
            assertThatThrownBy(() -> bench.open(text)).hasMessageContaining("prepared for another table");

            // With no dictionary, more rows make no difference, and sums have room for them.
            bench.files().clear();
            byte[] numbers = bench.add("x\n7\n0\n").hide("SELECT SUM(x) FROM t WHERE x > 1 HAVING COUNT(*) > 50");
            bench.add("x\n0\n" + "7\n".repeat(99));
            try (Query query = bench.open(numbers)) {
                AtomicFile.replace(bench.result(), out -> query.run(bench.engine(), out, Progress.NONE));
            }
            assertThat(Workbench.text(
                            Tables.decrypt(bench.result(), TestKeys.simulated()).toList()))
                    .isEqualTo("700");

            bench.files().clear();
            bench.add("y\n7\n0\n");
            assertThatThrownBy(() -> bench.open(numbers)).hasMessageContaining("prepared for another table");
            try (Workbench other = new Workbench(Files.createDirectory(folder.resolve("other")), TestKeys.toy())) {
                assertThatThrownBy(() -> other.add("x\n7\n0\n").open(numbers)).hasMessageContaining("key");
            }
        }
    }

    @Test
    void theJavaApiHasTheSameSteps() throws IOException {
        ClientKey client = TestKeys.simulated();
        try (Workbench bench = new Workbench(folder, client)) {
            List<Path> table = bench.add(PATIENTS).files();
            Path prepared = folder.resolve("q.gyre"), result = bench.result();
            Engine engine = bench.engine();
            String sql = "SELECT id FROM t WHERE diagnosis LIKE 'f%'";

            List<String> visible = Tables.prepare(
                    table, sql, client, prepared, QueryOptions.defaults().withMaxRows(10));
            Tables.query(table, prepared, engine, result, QueryOptions.defaults(), Progress.NONE);

            assertThat(visible).contains("where       diagnosis IN ?", "room for    10 rows");
            assertThat(Workbench.text(Tables.decrypt(result, client).toList())).isEqualTo("1; 5");
        }
    }

    @Test
    void aResultMustAnswerTheQueryThatWasSent() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            String sql = "SELECT COUNT(*) FROM t WHERE age = 61";
            bench.add(PATIENTS).hiding(true).query(sql);
            SealedPlan another = PreparedQuery.read("q", new ByteArrayInputStream(bench.hide(sql)))
                    .sealed();

            assertThatThrownBy(() ->
                            CellCursor.open("r", Files.newByteChannel(bench.result()), TestKeys.simulated(), another))
                    .hasMessageContaining("another query");
        }
    }

    @Test
    void aSmallLookupHoldsAnyFewRowsAndCountsTooMany() throws IOException {
        // Rows are found in one total, in totals far apart, and at both ends.
        Set<Integer> marked = Set.of(0, 1, 2, 2_047, 2_048, 2_999);
        String csv = IntStream.range(0, 3_000)
                .mapToObj(row ->
                        row + "," + (marked.contains(row) ? 1 : row % 3 == 0 ? 2 : 0) + "," + -row + ",n" + row % 2)
                .collect(Collectors.joining("\n", "id,kind,debt,note\n", "\n"));
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            bench.add(csv, CsvOptions.builder().narrow().clear("id").build())
                    .hiding(true)
                    .with(QueryOptions.defaults().withMaxRows(6));
            String sql = "SELECT id, debt, note FROM t WHERE kind = %d ORDER BY id DESC";

            assertThat(bench.ask(sql.formatted(1)))
                    .isEqualTo("2999,-2999,n1; 2048,-2048,n0; 2047,-2047,n1; 2,-2,n0; 1,-1,n1; 0,0,n0");
            long bytes = Files.size(bench.result());
            assertThat(bytes).isLessThan(12 * Total.SHORT_BYTES + 80_000);
            assertThat(bench.ask(sql.formatted(3))).isEmpty();
            assertThatThrownBy(() -> bench.ask(sql.formatted(2))).hasMessageStartingWith("999 rows pass");
            assertThat(Files.size(bench.result())).isEqualTo(bytes);

            bench.with(QueryOptions.defaults().withMaxRows(5));
            assertThatThrownBy(() -> bench.ask(sql.formatted(1))).hasMessageStartingWith("6 rows pass");
            assertThatThrownBy(() -> bench.ask("SELECT COUNT(*) FROM t WHERE kind = 1"))
                    .hasMessageContaining("aggregates");
            assertThatThrownBy(() -> bench.ask("SELECT id FROM t WHERE debt % 7 = 1"))
                    .hasMessageContaining("all of WHERE");
        }
    }
}
