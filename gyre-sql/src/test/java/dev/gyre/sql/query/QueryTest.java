package dev.gyre.sql.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.TestKeys;
import dev.gyre.sql.Cell;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of Gyre's SQL that a file of queries and rows cannot show. */
class QueryTest {
    static final String PEOPLE = """
            name,age,balance,member,joined,city
            Ada,36,10.50,yes,2020-01-31,Oslo
            Bo,52,-3.25,no,2019-12-15,Málaga
            Cy,,0.05,yes,2020-02-29,Oslo
            Di,7,,,2021-06-01,
            Ed,52,100.00,no,,Bern
            """;

    @TempDir
    Path folder;

    private Workbench bench;

    @BeforeEach
    void open() {
        bench = new Workbench(folder, TestKeys.simulated());
    }

    @AfterEach
    void close() {
        bench.close();
    }

    @Test
    @Tag("gpu")
    void countsAndSumsUnderRealEncryption() throws IOException {
        try (Workbench real = new Workbench(folder, TestKeys.real()).add(PEOPLE)) {
            assertThat(real.ask("SELECT COUNT(*), SUM(age) FROM t WHERE city = 'Oslo' OR NOT member"))
                    .isEqualTo("4,140");
        }
    }

    @Test
    void namesTheAnswersColumns() throws IOException {
        assertThat(bench.add(PEOPLE)
                        .query("SELECT CITY, count(*), SUM( age\n + 1), MIN(age) AS \"a \"\"b\" FROM t GROUP BY 1")
                        .columns())
                .containsExactly("city", "count(*)", "SUM( age + 1)", "a \"b");
    }

    @Test
    void readsAwkwardNamesAndLiterals() throws IOException {
        bench.add("key,year,end,default,a.b,order,date,path\n1,2,3,4,5,6,2020-01-01,a\\'b\n");
        assertThat(bench.ask("""
                        SELECT key + year, CASE WHEN default > 0 THEN end END, "a.b"
                        /
                        2, order -- a comment



                        FROM t WHERE date > DATE '2019-01-01' + INTERVAL '3' DAY AND path = 'a\\''b' ORDER BY order
                        """)).isEqualTo("3,3,2,6");
    }

    @Test
    void aggregatesAHeaderAlone() throws IOException {
        bench.add("x,city\n");
        assertThat(bench.ask("SELECT COUNT(*), SUM(x), MIN(x) FROM t")).isEqualTo("0,NULL,NULL");
        assertThat(bench.ask("SELECT COUNT(x), AVG(x) FROM t WHERE city = 'Oslo' AND x > 1"))
                .isEqualTo("0,NULL");
        assertThat(bench.ask("SELECT SUM(x - DATE '2020-01-01') FROM t WHERE x + 1 > DATE '2020-01-01'"))
                .isEqualTo("NULL");
        assertThat(bench.ask("SELECT city, COUNT(*) FROM t GROUP BY city")).isEmpty();
        assertThat(bench.query("SELECT * FROM t").columns()).containsExactly("x", "city");
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 8, 9, 17})
    void countsEveryRowOnceAndNeverWraps(int rows) throws IOException {
        bench.inPieces(4, 8).add("x\n" + "255\n".repeat(rows));
        assertThat(bench.ask("SELECT COUNT(*), SUM(x), SUM(x * x) FROM t WHERE x > 3"))
                .isEqualTo(rows + "," + 255 * rows + "," + 255 * 255 * rows);
    }

    @Test
    void runsLongChainsAndLists() throws IOException {
        bench.add("a\n1\n699\n1000\n");
        assertThat(bench.ask("SELECT MAX(a" + " + 1".repeat(200) + ") FROM t WHERE a = 1 OR a = 2"))
                .isEqualTo("201");
        String whens = IntStream.range(0, 700)
                .mapToObj(i -> " WHEN a <= " + i + " THEN " + i % 4)
                .collect(joining());
        assertThat(bench.ask("SELECT CASE" + whens + " END FROM t")).isEqualTo("1; 3; NULL");
    }

    @Test
    void sumsQuotientsExactlyWhateverTheirDivisors() throws IOException {
        // The sum of 1 / (n (n + 1)) up to 2,999 is 1 - 1 / 3,000.
        bench.add(IntStream.range(1, 3_000).mapToObj(n -> n + "\n").collect(joining("", "n\n", "")));
        assertThat(bench.ask("SELECT SUM(1.0 / (n * (n + 1))) * 3000 = 2999, AVG(1.0 / (n * (n + 1))) FROM t"))
                .isEqualTo("true,0.000333333");
    }

    @Test
    void leavesALongListOfTextToTheKeyHolder() throws IOException {
        bench.add(IntStream.range(0, 300)
                .mapToObj(i -> "n" + i + "," + i % 2 + "\n")
                .collect(joining("", "name,x\n", "")));
        String names = IntStream.range(200, 1_200).mapToObj(i -> "'n" + i + "'").collect(joining(", "));
        assertThat(bench.ask("SELECT COUNT(*), MIN(name) FROM t WHERE x = 1 AND name IN (" + names + ")"))
                .isEqualTo("50,n201");
    }

    @Test
    void growsPastALong() throws IOException {
        BigInteger big = BigInteger.ONE.shiftLeft(64).subtract(BigInteger.ONE);
        bench.add("x\n" + big + "\n-" + big + "\n");
        assertThat(bench.ask("SELECT SUM(x * x), MIN(x - 1) FROM t"))
                .isEqualTo(big.pow(2).shiftLeft(1) + "," + big.negate().subtract(BigInteger.ONE));
    }

    @Test
    void sortsTextByCodePoint() throws IOException {
        bench.add("s\n😀\nＡ\na\nZ\né\n");
        assertThat(bench.ask("SELECT s FROM t ORDER BY s")).isEqualTo("Z; a; é; Ａ; 😀");
        assertThat(bench.ask("SELECT MAX(s) FROM t WHERE s <> 'e\u0301'")).isEqualTo("😀");
        assertThat(bench.ask("SELECT s FROM t WHERE s = 'e\u0301'")).isEqualTo("é");
    }

    @Test
    void mergesFilesWithDifferentDictionaries() throws IOException {
        bench.add("city,n\nOslo,1\nBern,2\nRome,3\n").add("city,n\nRome,3\nAthens,1\nOslo,2\n");
        assertThat(bench.ask("SELECT city, SUM(n) FROM t GROUP BY city")).isEqualTo("Athens,1; Bern,2; Oslo,3; Rome,6");
        assertThat(bench.ask("SELECT MIN(city), COUNT(DISTINCT city) FROM part1 WHERE city <> 'Rome'"))
                .isEqualTo("Athens,3");
        assertThat(bench.ask("SELECT DISTINCT city FROM people WHERE n > 1")).isEqualTo("Bern; Rome; Oslo");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, -13, 1200})
    void movesEncryptedDatesByMonths(int months) throws IOException {
        List<String> days = List.of(
                "1899-01-31", "1900-01-30", "1969-12-31", "2000-01-31", "2000-02-29", "2001-03-31", "2024-12-01");
        List<Cell> moved = bench
                .add("d\n" + String.join("\n", days))
                .query("SELECT d + INTERVAL '" + months + "' MONTH FROM t")
                .toList()
                .stream()
                .map(List::getFirst)
                .toList();
        assertThat(moved)
                .isEqualTo(days.stream()
                        .map(day -> new Cell.Date(LocalDate.parse(day).plusMonths(months)))
                        .toList());
    }
}
