package dev.gyre.sql.query;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.SectionReader;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Schema;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A result over a table under a public key gives the usual answer, and holds nothing else. */
class AnswerAloneTest {
    private static final QueryOptions REVEALING = QueryOptions.defaults().withRevealRows(true);
    private static final int FOOTER_BYTES = 20;
    private static final String SCHEMA = """
            site = text not null clear
            kind = enum('z', 'a', 'm') null
            x = int3 null
            big = uint20 not null
            """;
    private static final String ROWS = """
            site,kind,x,big
            north,z,3,1000000
            north,a,-4,7
            south,a,1,999999
            south,,,3000
            west,z,1,0
            north,a,1,123457
            """;

    @TempDir
    Path folder;

    private Workbench bench(ClientKey key, ServerKey.Feature... features) {
        return new Workbench(folder, key, features).underPublicKey();
    }

    private Workbench fill(Workbench bench, String csv) throws IOException {
        bench.files().clear();
        Path schema = Files.writeString(folder.resolve("schema"), SCHEMA);
        return bench.add(csv, CsvOptions.builder().schema(schema).build());
    }

    /** The same rows as the key holder would have finished, and in the same order if that is fixed. */
    private static void assertUsualAnswer(Workbench bench, QueryMethod method, String sql, boolean ordered)
            throws IOException {
        QueryOptions options = QueryOptions.defaults().withMethod(method);
        long priced = bench.with(options).explain(sql).cost().bootstraps();
        List<List<Cell>> alone = bench.query(sql).toList();
        assertThat(bench.bootstraps()).as("the price of %s", sql).isEqualTo(priced);
        List<List<Cell>> usual = bench.with(REVEALING).query(sql).toList();
        assertThat(alone).as("%s by %s", sql, method).containsExactlyInAnyOrderElementsOf(usual);
        if (ordered) {
            assertThat(alone).as("%s by %s", sql, method).isEqualTo(usual);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT kind, COUNT(*), AVG(x) FROM t GROUP BY kind HAVING COUNT(*) >= 2",
                "SELECT site, SUM(x) * 1.0 / SUM(big), MIN(kind) FROM t GROUP BY site ORDER BY AVG(x) DESC LIMIT 2 OFFSET 1",
                "SELECT COUNT(DISTINCT x), VAR_SAMP(x), MAX(site) FROM t WHERE big > 5",
                "SELECT DISTINCT x, kind FROM t WHERE big > 0 ORDER BY x DESC NULLS LAST, kind LIMIT 3",
                "SELECT kind, SUM(x) * 100.0 / (SELECT SUM(x) FROM t) FROM t GROUP BY ROLLUP (kind) ORDER BY 2, 1",
                "SELECT SUM(x), COUNT(*) FROM t WHERE site = 'nowhere'"
            })
    void givesTheUsualAnswer(String sql) throws IOException {
        try (Workbench bench = fill(bench(TestKeys.simulated()), ROWS)) {
            assertUsualAnswer(bench, QueryMethod.AUTO, sql, true);
        }
    }

    /** As seconds, these two months could be millions of keys. */
    @Test
    void groupsByTheStartOfAMonth() throws IOException {
        try (Workbench bench =
                bench(TestKeys.simulated()).add("day\n2024-01-31\n2024-02-01\n2024-02-29\n2024-03-01\n")) {
            assertThat(
                            bench.ask(
                                    "SELECT DATE_TRUNC('month', day), COUNT(*) FROM t WHERE day BETWEEN '2024-01-01' AND '2024-02-29' GROUP BY 1"))
                    .isEqualTo("2024-01-01 00:00:00+00,1; 2024-02-01 00:00:00+00,2");
            assertThat(
                            bench.ask(
                                    "SELECT DATE_BIN('30 days', day, '2024-02-01'), COUNT(*) FROM t WHERE day BETWEEN '2024-01-01' AND '2024-02-29' GROUP BY 1"))
                    .isEqualTo("2024-01-02 00:00:00+00,1; 2024-02-01 00:00:00+00,2");
        }
    }

    /** The keys take more than 256 bits, and those in the first 256 leave ties. */
    @Tag("full")
    @Test
    void sortsByKeysThatFillSeveralWords() throws IOException {
        try (Workbench bench = fill(bench(TestKeys.simulated()), ROWS)) {
            String wide = "1" + "0".repeat(45);
            assertUsualAnswer(
                    bench,
                    QueryMethod.AUTO,
                    "SELECT big FROM t ORDER BY x * %s + 1 DESC, big - x * %1$s LIMIT 4 OFFSET 1".formatted(wide),
                    true);
        }
    }

    /** Three sites have five rows: the key holder would not be sent so many groups, but here none is sent. */
    @Test
    void groupsMayBeAboutAsManyAsRows() throws IOException {
        try (Workbench bench = fill(bench(TestKeys.simulated()), ROWS.replace("north,a,1,123457\n", ""))) {
            assertUsualAnswer(bench, QueryMethod.AUTO, "SELECT site, MAX(x) FROM t GROUP BY ROLLUP (site)", false);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT site, COUNT(*) FROM t GROUP BY site HAVING COUNT(*) >= 2",
                "SELECT site, COUNT(*) / 7.0, STDDEV(LENGTH(site)) FROM t GROUP BY site ORDER BY 2 DESC LIMIT 2",
                "SELECT site, MAX(x) FROM t GROUP BY site HAVING COUNT(*) >= 2"
            })
    void aGroupThatIsDroppedInTheClearIsNotInTheResult(String sql) throws IOException {
        try (Workbench bench = fill(bench(TestKeys.simulated()), ROWS)) {
            List<List<Cell>> alone = bench.query(sql).toList();
            assertThat(Files.readString(bench.result(), ISO_8859_1))
                    .contains("south")
                    .doesNotContain("west");
            assertThat(bench.with(REVEALING).query(sql).toList()).isEqualTo(alone);
            assertThat(Files.readString(bench.result(), ISO_8859_1)).contains("west");
        }
    }

    /** The quotients run through every count of leading zeros, and some round up to a power of ten. */
    @Tag("full")
    @ParameterizedTest
    @ValueSource(
            strings = {"x * 1.0 / big", "x * 0.00000001 / (big + 1)", "big / 1000000.0 / 100.00001", "big * 1.0 / x"})
    void showsTheUsualDigits(String quotient) throws IOException {
        Random random = new Random(1);
        StringBuilder csv = new StringBuilder(ROWS + "a,a,1,1000\na,a,1,1001\na,a,-1,10000\n");
        for (int bits = 1; bits <= 20; bits++) {
            csv.append("a,a,%d,%d\n".formatted(random.nextInt(-4, 4), random.nextInt(1 << bits)));
        }
        try (Workbench bench = fill(bench(TestKeys.simulated()), csv.toString())) {
            assertUsualAnswer(bench, QueryMethod.AUTO, "SELECT " + quotient + " FROM t ORDER BY 1", true);
        }
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("gyre.sql.seeds", 2));
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("seeds")
    void randomQueriesGiveTheUsualAnswer(int seed) throws IOException {
        Random random = new Random(seed);
        Schema schema = new Schema(RandomTable.schema(random).columns().stream()
                .map(column -> new Column(
                        column.name(), column.type(), column.nullable(), column.clear() || column.hasDictionary()))
                .toList());
        int answered = 0;
        try (Workbench bench = new Workbench(folder, TestKeys.simulated(), ServerKey.Feature.COMPRESSION)) {
            bench.add(RandomTable.of(schema, 2, random)).underPublicKey().add(RandomTable.of(schema, 5, random));
            for (int i = 0; i < 10; i++) {
                String sql =
                        new RandomSql(random).statement(random.nextInt(2)).sql().gyre();
                QueryMethod method = i % 2 == 0 ? QueryMethod.AUTO : QueryMethod.BOOTSTRAP;
                try {
                    if (bench.with(QueryOptions.defaults().withMethod(method))
                                    .explain(sql)
                                    .cost()
                                    .work()
                            > 2_000_000) {
                        continue;
                    }
                } catch (GyreException refusal) {
                    assertThat(refusal.remedies())
                            .as("%s: %s", sql, refusal)
                            .anyMatch(remedy -> remedy.setting() == Remedy.Setting.REVEAL);
                    continue;
                }
                assertUsualAnswer(bench, method, sql, sql.contains("ORDER BY"));
                answered++;
            }
        }
        assertThat(answered).isGreaterThan(3);
    }

    @Test
    void equalAnswersGiveEqualResults() throws IOException {
        compareResults("SELECT kind, AVG(x) FROM t GROUP BY kind HAVING COUNT(*) >= 3", 8);
    }

    @Tag("full")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT AVG(x) FROM t WHERE big = 0",
                "SELECT SUM(x) / SUM(big) FROM t",
                "SELECT COUNT(*) FROM t GROUP BY kind",
                "SELECT site FROM t GROUP BY site ORDER BY SUM(x) DESC LIMIT 1",
                "SELECT kind FROM t GROUP BY kind HAVING MAX(x) > 0 ORDER BY COUNT(*), kind",
                "SELECT COUNT(DISTINCT x) FROM t",
                "SELECT x FROM t WHERE big = 1 AND kind = 'a'",
                "SELECT DISTINCT big FROM t",
                "SELECT site, SUM(big) > 0 FROM t GROUP BY site",
                "SELECT MIN(x) > 0 FROM t UNION ALL SELECT SUM(big) > 1 FROM t"
            })
    void equalAnswersGiveEqualResultsAtLength(String sql) throws IOException {
        compareResults(sql, 16);
    }

    /**
     * Under a simulated key a ciphertext is its plaintext, so a result's bytes are all that it decrypts to, digit by digit, with
     * its sizes and its plan. Rows come in any order unless the query fixes one, so answers are compared as sets of rows there.
     */
    private void compareResults(String sql, int tables) throws IOException {
        Random random = new Random(2);
        Map<String, Set<String>> alone = new HashMap<>(), revealed = new HashMap<>();
        try (Workbench bench = bench(TestKeys.simulated())) {
            for (int i = 0; i < tables; i++) {
                StringBuilder csv = new StringBuilder("site,kind,x,big\n");
                for (String site : List.of("north", "south", "north", "south")) {
                    csv.append("%s,%s,%s,%d\n"
                            .formatted(
                                    site,
                                    pick(random, "z", "a", "a", ""),
                                    pick(random, "-1", "1", "1", ""),
                                    random.nextInt(2)));
                }
                fill(bench, csv.toString());
                for (boolean reveal : List.of(false, true)) {
                    Stream<String> rows =
                            bench.with(QueryOptions.defaults().withRevealRows(reveal)).query(sql).toList().stream()
                                    .map(List::toString);
                    String answer = (sql.contains("ORDER BY") ? rows : rows.sorted()).collect(Collectors.joining());
                    (reveal ? revealed : alone)
                            .computeIfAbsent(answer, _ -> new HashSet<>())
                            .add(contents(bench.result()));
                }
            }
        }
        assertThat(alone.keySet()).isEqualTo(revealed.keySet()).hasSizeBetween(2, tables - 2);
        assertThat(alone.values().stream().map(Set::size))
                .as("results for each answer")
                .containsOnly(1);
        assertThat(alone.values().stream()
                        .flatMap(Set::stream)
                        .map(String::length)
                        .distinct())
                .hasSize(1);
        assertThat(revealed.values().stream().map(Set::size))
                .as("the same, with rows revealed")
                .anyMatch(size -> size > 1);
    }

    /** The bytes of all sections. The rest of a file is its header, and checksums with a random salt. */
    private static String contents(Path result) throws IOException {
        StringBuilder bytes = new StringBuilder();
        try (ContainerReader file = ContainerReader.open(result, FileKind.RESULT)) {
            for (long offset = file.position(); offset < Files.size(result) - FOOTER_BYTES; offset = file.position()) {
                long length = file.section(SectionReader::skipRest);
                bytes.append(HexFormat.of()
                        .formatHex(file.sectionAt(
                                offset, in -> in.readRaw("all", length).toArray(ValueLayout.JAVA_BYTE))));
            }
        }
        return bytes.toString();
    }

    private static String pick(Random random, String... values) {
        return values[random.nextInt(values.length)];
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT STDDEV(x) FROM t                                            | a square root
            SELECT LN(SUM(big)) FROM t                                         | the function LN
            SELECT CAST(SUM(x) AS VARCHAR) FROM t                              | a cast between text
            SELECT kind, RANK() OVER (ORDER BY SUM(x)) FROM t GROUP BY kind    | a window function
            SELECT SUM(a) FROM (SELECT AVG(x) a FROM t GROUP BY kind) g        | add up quotients
            SELECT n FROM (SELECT COUNT(*) n FROM t GROUP BY kind) g GROUP BY n | group by a value
            SELECT (SELECT SUM(x) FROM t GROUP BY kind)                        | a subquery as a value
            SELECT POWER(SUM(big), 13) FROM t                                  | the limit is 256
            """)
    void refusesByNameBeforeAnyWork(String sql, String cause) throws IOException {
        try (Workbench bench = fill(bench(TestKeys.simulated()), ROWS)) {
            assertThatThrownBy(() -> bench.explain(sql))
                    .hasMessageContaining(cause)
                    .hasMessageContaining("set the option reveal to rows");
            assertThat(bench.with(REVEALING).explain(sql).steps().getLast()).startsWith("At decryption");
        }
    }

    @Test
    void aPreparedQueryIsRefused() throws IOException {
        try (Workbench bench = fill(bench(TestKeys.simulated()), ROWS).hiding(true)) {
            String sql = "SELECT AVG(x) FROM t WHERE big > 5";
            assertThatThrownBy(() -> bench.ask(sql)).hasMessageContaining("cannot finish a prepared query");
            assertThat(bench.with(REVEALING).ask(sql)).isEqualTo("0.250000");
        }
    }

    @Test
    void explainSaysWhatTheResultHolds() throws IOException {
        try (Workbench bench = fill(bench(TestKeys.simulated()), ROWS)) {
            List<String> steps = bench.explain("SELECT kind FROM t GROUP BY kind ORDER BY SUM(x) LIMIT 2")
                    .steps();
            assertThat(String.join("\n", steps))
                    .contains("Under encryption, finish the aggregates and any HAVING, ORDER BY, LIMIT: ", "Wash the")
                    .endsWith("The result holds the answer alone, with room for 2 rows");
        }
    }

    /** Without washing, this result is a copy. Bootstraps would not do, as their rounding may differ from run to run. */
    @Test
    void aResultIsWashedAnewEachTime() throws IOException {
        String sql = "SELECT big FROM t WHERE site = 'west'";
        try (Workbench bench = fill(bench(TestKeys.toy()), ROWS)) {
            for (boolean reveal : List.of(false, true)) {
                bench.with(QueryOptions.defaults()
                        .withMethod(QueryMethod.BOOTSTRAP)
                        .withRevealRows(reveal));
                assertThat(bench.ask(sql)).isEqualTo("0");
                String first = contents(bench.result());
                assertThat(bench.ask(sql)).isEqualTo("0");
                assertThat(first.equals(contents(bench.result()))).isEqualTo(reveal);
            }
        }
    }

    @Tag("gpu")
    @Test
    void underRealKeys() throws IOException {
        try (Workbench bench = fill(bench(TestKeys.real(), ServerKey.Feature.COMPRESSION), ROWS)) {
            assertThat(bench.ask("SELECT kind, AVG(x) FROM t GROUP BY kind HAVING COUNT(*) >= 2 ORDER BY 2 DESC"))
                    .isEqualTo("z,2.000000; a,-0.666667");
        }
    }
}
