package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.csv.CsvFixture;
import dev.gyre.sql.table.Column;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the files in {@code src/test/resources/sql} and {@code sql-full} under every method. Blank lines cut a file into blocks:
 *
 * <ul>
 *   <li>{@code #} and a comment;
 *   <li>{@code table}, {@code table narrow} or {@code table with a=TYPE; b=TYPE}, and then a CSV file, for the queries that follow;
 *   <li>{@code further}, a name, any clear columns, and then a CSV file, for one more table;
 *   <li>a query, {@code ----}, and then its rows, or {@code error:} and a part of its refusal.
 * </ul>
 */
class SqlFilesTest {
    private static final String RULE = "\n----";
    private static final String ERROR = "error: ";

    @TempDir
    Path folder;

    static List<Path> files() throws IOException, URISyntaxException {
        return files("/sql");
    }

    static List<Path> slowFiles() throws IOException, URISyntaxException {
        return files("/sql-full");
    }

    private static List<Path> files(String folder) throws IOException, URISyntaxException {
        try (Stream<Path> files = Files.list(Path.of(
                Objects.requireNonNull(SqlFilesTest.class.getResource(folder)).toURI()))) {
            return files.sorted().toList();
        }
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("slowFiles")
    void answersAtLength(Path file) throws IOException {
        answers(file);
    }

    @ParameterizedTest
    @MethodSource("files")
    void answers(Path file) throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated(), ServerKey.Feature.values())) {
            for (String block : Files.readString(file).strip().split("\n\n+", -1)) {
                if (block.startsWith("further ")) {
                    List<String> head =
                            List.of(block.substring(0, block.indexOf('\n')).split(" "));
                    CsvOptions.Builder options = CsvOptions.builder().narrow();
                    head.stream().skip(2).forEach(options::clear);
                    bench.table(head.get(1), block.substring(block.indexOf('\n') + 1), options.build());
                } else if (block.startsWith("table")) {
                    CsvOptions options =
                            options(block.substring(0, block.indexOf('\n'))).build();
                    bench.files().clear();
                    bench.add(block.substring(block.indexOf('\n') + 1), options);
                } else if (!block.startsWith("#")) {
                    int rule = block.indexOf(RULE);
                    String expected = block.substring(rule + RULE.length()).strip();
                    for (QueryMethod method : QueryMethod.values()) {
                        check(bench, method, block.substring(0, rule), expected);
                    }
                    if (file.endsWith("joins.test")) {
                        scansWithNoRows(bench, block.substring(0, rule), expected);
                    }
                }
            }
        }
    }

    /** With the tables under a public key, and so their text clear, a query gives the same rows or needs rows revealed. */
    @Tag("full")
    @Test
    void answersAloneUnderAPublicKey() throws IOException, URISyntaxException {
        int answered = 0;
        for (Path file : files()) {
            try (Workbench bench = new Workbench(folder, TestKeys.simulated()).underPublicKey()) {
                for (String block : Files.readString(file).strip().split("\n\n+", -1)) {
                    if (block.startsWith("table")) {
                        Path csv = Files.writeString(
                                folder.resolve("pooled.csv"), block.substring(block.indexOf('\n') + 1));
                        CsvOptions.Builder options = options(
                                        block.substring(0, block.indexOf('\n')).replace(" fingerprint", ""))
                                .narrow();
                        CsvFixture.open(csv, options.build()).schema().columns().stream()
                                .filter(Column::hasDictionary)
                                .forEach(column -> options.clear(column.name()));
                        bench.files().clear();
                        bench.add(CsvFixture.open(csv, options.build()));
                    } else if (block.startsWith("further ")) {
                        break;
                    } else if (block.contains(RULE) && !block.contains(RULE + "\n" + ERROR)) {
                        answered += answersAlone(bench, block) ? 1 : 0;
                    }
                }
            }
        }
        assertThat(answered).isGreaterThan(50);
    }

    private static boolean answersAlone(Workbench bench, String block) throws IOException {
        String sql = block.substring(0, block.indexOf(RULE));
        try {
            if (bench.explain(sql).cost().work() > 50_000) {
                return false;
            }
        } catch (GyreException refusal) {
            assertThat(refusal.remedies())
                    .as("%s: %s", sql, refusal)
                    .anyMatch(remedy -> remedy.setting() == Remedy.Setting.REVEAL);
            return false;
        }
        String expected = block.substring(sql.length() + RULE.length()).strip().replace("\n", "; ");
        assertThat(bench.ask(sql).split("; ", -1)).as(sql).containsExactlyInAnyOrder(expected.split("; ", -1));
        return true;
    }

    /** Tables so small are cheaper to send, so the scans of their joins are asked for. */
    private static void scansWithNoRows(Workbench bench, String sql, String expected) throws IOException {
        bench.with(QueryOptions.defaults().withMethod(QueryMethod.SCAN).withAnswerOnly(true));
        assertThat(bench.ask(sql)).as("%s with no rows", sql).isEqualTo(expected.replace("\n", "; "));
    }

    private static CsvOptions.Builder options(String heading) {
        CsvOptions.Builder options = CsvOptions.builder();
        Pattern.compile("(\\w+)=([^;]+)")
                .matcher(heading)
                .results()
                .forEach(type -> options.type(type.group(1), type.group(2)));
        return heading.startsWith("table narrow") ? options.narrow() : options;
    }

    private static void check(Workbench bench, QueryMethod method, String sql, String expected) throws IOException {
        bench.with(QueryOptions.defaults().withMethod(method));
        try {
            assertThat(bench.ask(sql)).as("%s by %s", sql, method).isEqualTo(expected.replace("\n", "; "));
        } catch (GyreException refusal) {
            if (expected.startsWith(ERROR)) {
                assertThat(refusal).as(sql).hasMessageContaining(expected.substring(ERROR.length()));
            } else {
                // Only a scan serves less than all of SQL.
                assertThat(refusal).as("%s by %s", sql, method).hasMessageStartingWith("a scan cannot run this query");
                assertThat(method).as(sql).isEqualTo(QueryMethod.SCAN);
            }
        }
    }
}
