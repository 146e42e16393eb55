package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TryTest extends CommandTest {
    private static final String MAIN_JOB = "SELECT COUNT(*), SUM(amount) FROM loans WHERE age >= 40 AND defaulted";

    private static String mainAnswer() throws IOException {
        List<Long> amounts = Files.readAllLines(LOANS).stream()
                .skip(1)
                .map(line -> line.split(","))
                .filter(row -> Integer.parseInt(row[1]) >= 40 && row[7].equals("true"))
                .map(row -> Long.parseLong(row[3]))
                .toList();
        return "\n" + amounts.size() + "," + amounts.stream().reduce(0L, Long::sum) + "\n";
    }

    @Test
    void simulatesTheMainJob() throws IOException {
        Outcome outcome = gyre("try", LOANS, MAIN_JOB, "--simulate");
        assertThat(outcome.result()).endsWith(mainAnswer()).hasLineCount(2);
        assertThat(outcome.err()).contains("Device: ", "int8 null", "Nothing was encrypted");
    }

    @Test
    @Tag("full")
    @Tag("gpu")
    void runsTheMainJobOnTheBestDevice() throws IOException {
        assertThat(gyre("try", LOANS, MAIN_JOB).result()).endsWith(mainAnswer());
    }

    @Test
    void joinsFurtherTablesAndGivesEachItsOwnFlags() throws IOException {
        Path sales = file("sales.csv", "shop,n\n1,4\n2,5\n1,6\n");
        String shops = "shops=" + file("s.csv", "shop,zip\n1,150\n2,5003\n");
        String sql =
                "WITH j AS (SELECT * FROM sales JOIN shops USING (shop)) SELECT zip || '!' AS z, SUM(n) AS n FROM j GROUP BY 1";
        assertThat(gyre("try", sales, sql, "--table", shops, "--clear", "shop", "--type", "zip=text", "--simulate")
                        .result())
                .isEqualTo("z,n\n150!,10\n5003!,5\n");
        assertThat(gyre("try", sales, sql, "--table", shops, "--clear", "shpo", "--simulate")
                        .failure())
                .contains("shpo");
        assertThat(gyre("try", sales, sql, "--table", "shops", "--simulate").err())
                .contains("--table takes NAME=FILE");
    }

    @Test
    void takesSqlThatStartsWithAComment() {
        assertThat(gyre("try", LOANS, "-- How many?\nSELECT COUNT(*) AS n FROM t;\n", "--simulate")
                        .result())
                .isEqualTo("n\n100\n");
    }

    @Test
    void showsTypesInAFormThatASchemaFileTakes() throws IOException {
        Path csv = file("t.csv", "#,a=b,due\n1,x,?\n2,y,2.5\n");
        Outcome first = gyre("try", csv, "SELECT * FROM t", "--simulate", "--null", "?");
        Path schema = Files.write(
                folder.resolve("schema"),
                first.err().lines().filter(line -> line.startsWith("  ")).toList());
        assertThat(gyre("try", csv, "SELECT * FROM t", "--simulate", "--null", "?", "--schema", schema)
                        .result())
                .isEqualTo(first.result())
                .isEqualTo("\"#\",a=b,due\n1,x,\n2,y,2.5\n");
    }

    @Test
    void judgesOnlyTheColumnsThatTheQueryUses() throws IOException {
        Path csv = file("t.csv", "n,born,lab\n1,03/25/49,<4.0\n2,03/26/49,5.1\n");
        assertThat(gyre("try", csv, "SELECT SUM(n) AS s FROM t", "--simulate").result())
                .isEqualTo("s\n3\n");
        assertThat(refusal(csv, "SELECT MAX(lab) FROM t")).contains("line 2", "--null '<4.0'", "--type lab=text");
        String sql = "SELECT MIN(born) AS b FROM t";
        assertThat(refusal(csv, sql)).contains("--first-year");
        assertThat(gyre("try", csv, sql, "--simulate", "--first-year", "1930").result())
                .isEqualTo("b\n1949-03-25\n");
    }

    @Test
    void takesReadingFlags() throws IOException {
        Path csv = file("My sales.CSV", "day;zip;amount\n01/02/2024;150;1.500\n03/02/2024;7;2.250\n");
        String sql = "SELECT MAX(day) AS d, SUM(amount) AS s FROM \"my sales\" WHERE zip = '150'";
        assertThat(gyre("try", csv, sql, "--simulate").failure()).contains("line 2", "--date-order");
        Outcome outcome = gyre(
                "try", csv, sql, "--simulate", "--date-order", "dmy", "--decimal-mark", "comma", "--type", "zip=text");
        assertThat(outcome.result()).isEqualTo("d,s\n2024-02-01,1500\n");
    }

    @Test
    void keepsControlCharactersFromTheTerminal() throws IOException {
        Path csv = file("t.csv", "a\033[31m\n=x\033[2J\n");
        Outcome safe = gyre("try", csv, "SELECT * FROM t", "--simulate");
        assertThat(safe.result()).isEqualTo("a\\x1b[31m\n'=x\\x1b[2J\n");
        assertThat(safe.err()).doesNotContain("\033");
        assertThat(gyre("try", csv, "SELECT * FROM t", "--simulate", "--raw").result())
                .isEqualTo(Files.readString(csv));
        outIsTerminal = true;
        assertThat(gyre("try", csv, "SELECT * FROM t", "--simulate", "--raw").result())
                .isEqualTo("a\\x1b[31m\n=x\\x1b[2J\n");
    }

    @Test
    void refusesBadInputWithOneMessage() {
        assertThat(refusal(folder.resolve("none.csv"), MAIN_JOB)).contains("none.csv: no such file");
        assertThat(refusal(folder, MAIN_JOB)).contains("is a folder");
        assertThat(refusal(LOANS, "SELECT SUM(amout) FROM t")).contains("amout", "amount");
        assertThat(refusal(LOANS, "SELECT age FROM t WHERE city = 'M\ufffdlaga'"))
                .contains("U+FFFD");
        assertThat(gyre("try", LOANS, MAIN_JOB, "--device", "cuda:99").failure())
                .contains("cannot use --device cuda:99", "--device cpu");
    }

    private String refusal(Path csv, String sql) {
        return gyre("try", csv, sql, "--simulate").failure();
    }

    @Test
    void spreadsRowsOverDevicesWithinAMemoryLimit() throws IOException {
        Outcome outcome = gyre("try", LOANS, MAIN_JOB, "--simulate", "--device", "cpu,cpu", "--memory", "160M");
        assertThat(outcome.result()).endsWith(mainAnswer());
        assertThat(outcome.err().lines().filter(line -> line.startsWith("Device: cpu")))
                .hasSize(2);
        assertThat(gyre("try", LOANS, MAIN_JOB, "--simulate", "--memory", "1M").failure())
                .contains("memory limit of 1 MiB");
    }
}
