package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.TestKeys;
import dev.gyre.sql.Cell;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of Gyre's SQL, each on an example. */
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

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            SELECT COUNT(*), SUM(balance) FROM people WHERE age >= 30 AND member            => 1,10.50
            select P.Name from PEOPLE p where "AGE" = 7;                                    => Di
            SELECT * FROM t WHERE age = 7                                                   => Di,7,NULL,NULL,2021-06-01,NULL
            SELECT COUNT(*), SUM(age), MIN(age), AVG(age), MAX(city) FROM t WHERE age = 8   => 0,NULL,NULL,NULL,NULL
            SELECT city, COUNT(*) FROM t WHERE age = 8 GROUP BY city                        => ~~
            SELECT COUNT(*) FROM t WHERE 1 = 0                                              => 0
            SELECT COUNT(age), AVG(age), AVG(balance), SUM(member) FROM t                   => 4,36.750000,26.825000,2
            SELECT 63 / (age - 7), 63 % (age - 7), 1.5 / (age - 7) FROM t WHERE name = 'Di' => NULL,NULL,NULL
            SELECT -age / 2, -age % 2, age / -2, age / 2.0, -age / 3.0 FROM t LIMIT 1 OFFSET 3 => -3,-1,-3,3.500000,-2.333333
            SELECT balance / 100000, -balance / 100000 FROM t WHERE name = 'Cy'             => 0.000001,-0.000001
            SELECT CAST(balance AS INT), CAST(balance AS DECIMAL(5, 1)) FROM t LIMIT 2      => 11,10.5; -3,-3.3
            SELECT COUNT(*) FROM t WHERE age = 300 OR age > 1e3                             => 0
            SELECT COUNT(*) FROM t WHERE age < 300 AND age > -1                             => 4
            SELECT name FROM t WHERE age > 35.5 AND age <= 36.5 AND balance <> 10.501       => Ada
            SELECT name FROM t WHERE NOT (age > 40 AND member)                              => Ada; Bo; Di; Ed
            SELECT name FROM t WHERE age NOT IN (36, NULL)                                  => ~~
            SELECT name FROM t WHERE member = 'no' AND member = 0 AND age = '52'            => Bo; Ed
            SELECT LEAST(age, 40), COALESCE(age, 0.5) FROM t LIMIT 2 OFFSET 1               => 40,52.0; NULL,0.5
            SELECT name FROM t WHERE joined BETWEEN '2020-01-01' AND DATE '2020-03-01' - INTERVAL '1' DAY => Ada; Cy
            SELECT joined + INTERVAL '1' MONTH, joined - DATE '2020-01-01', joined + 1 FROM t LIMIT 1 => 2020-02-29,30,2020-02-01
            SELECT name FROM t WHERE city IN ('Málaga', 'Rome', 'Bern')                     => Bo; Ed
            SELECT COUNT(*) FROM t WHERE city = 'Rome' OR city = '' OR city = 'oslo'        => 0
            SELECT COUNT(*) FROM t WHERE city <> 'Rome'                                     => 4
            SELECT city, COUNT(*), SUM(age) FROM t GROUP BY city                            => NULL,1,7; Bern,1,52; Málaga,1,52; Oslo,2,36
            SELECT COALESCE(city, 'Oslo') c, COUNT(*) n FROM t GROUP BY c HAVING n > 1      => Oslo,3
            SELECT age / 10 * 10, COUNT(*) FROM t WHERE age > 0 GROUP BY 1 ORDER BY COUNT(*) DESC, 1 => 50,2; 0,1; 30,1
            SELECT CASE WHEN age < 18 THEN 'child' ELSE 'adult' END AS who, MIN(name) FROM t GROUP BY who => adult,Ada; child,Di
            SELECT joined, COUNT(*) FROM t WHERE joined >= '2020-01-31' AND joined < '2020-03-01' GROUP BY joined => 2020-01-31,1; 2020-02-29,1
            SELECT COUNT(DISTINCT city), COUNT(DISTINCT member), MIN(city), MAX(city) FROM t => 3,2,Bern,Oslo
            SELECT SUM(balance) / COUNT(*) * 2 FROM t HAVING MAX(age) = 52                  => 42.920000
            SELECT -age AS age FROM t WHERE age > 0 ORDER BY age LIMIT 1                    => -52
            SELECT -age AS age FROM t WHERE age > 0 ORDER BY t.age LIMIT 1                  => -7
            SELECT age / 2 * 2, age % 4 * 2, 2 * age % 4, 70 / age / 2, 1 + age % 4, 9 - age + 1 FROM t WHERE name = 'Di' => 6,6,2,5,4,3
            SELECT DISTINCT age FROM t ORDER BY age DESC                                    => 52; 36; 7; NULL
            SELECT name FROM t ORDER BY balance NULLS LAST FETCH FIRST 2 ROWS ONLY          => Bo; Cy
            SELECT name, age + 1 AS next FROM t WHERE age > 0 ORDER BY -next, name DESC LIMIT 1 => Ed,53
            """)
    void answers(String sql, String expected) throws IOException {
        assertThat(bench.add(PEOPLE).ask(sql)).isEqualTo(expected);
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
