package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Cursor;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.csv.CsvEncryption;
import dev.gyre.sql.csv.CsvFixture;
import dev.gyre.sql.csv.TableInput;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.table.ColumnData;
import dev.gyre.sql.table.DecryptedTable;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What enums, varchars, fingerprints and timestamps promise beyond their answers. */
class ColumnTypesTest {
    private static final String ROWS = "kind,note,n\na=b,first,1\nit's,,2\na=b,the last of all,4\n";

    @TempDir
    Path folder;

    private final ClientKey key = TestKeys.simulated();

    private CsvOptions schema(String lines) throws IOException {
        return CsvOptions.builder()
                .schema(Files.writeString(folder.resolve("schema"), lines))
                .build();
    }

    private Path encrypt(String name, String csv, CsvOptions options, EncryptionKey with) throws IOException {
        Path table = folder.resolve(name + ".gyre");
        new CsvEncryption(
                        TableInput.of(Files.writeString(folder.resolve(name + ".csv"), csv)),
                        table,
                        options,
                        false,
                        Progress.NONE)
                .encrypt(with, _ -> {});
        return table;
    }

    private static List<Cell> fingerprints(Path table, int column) throws IOException {
        try (TableFile file = TableFile.open(table)) {
            return ((ColumnData.Clear)
                            file.read(0, file.schema().fingerprint(column).orElseThrow()))
                    .cells();
        }
    }

    @Test
    void testsTextUnderARealPublicKey() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.real())
                .underPublicKey()
                .with(QueryOptions.defaults().withRevealRows(true))) {
            bench.add(ROWS, schema("kind = ENUM('it''s', 'a=b') not null\nnote = varchar(16)\nn = uint4 not null"));
            assertThat(bench.ask("SELECT kind, SUM(n) FROM t GROUP BY kind")).isEqualTo("a=b,5; it's,2");
            assertThat(Workbench.text(DecryptedTable.open(bench.files().getFirst(), TestKeys.real())
                            .toList()))
                    .isEqualTo("a=b,first,1; it's,NULL,2; a=b,the last of all,4");
            assertThat(bench.ask("SELECT SUM(n) FROM t WHERE kind LIKE 'a%' AND note <> 'first'"))
                    .isEqualTo("4");
        }
    }

    @Test
    void refusesWhatDoesNotFit() {
        assertThatThrownBy(() -> encrypt("a", ROWS, schema("kind = enum('a=b', 'its')"), key))
                .hasMessageContainingAll("line 3", "its nearest is \"its\"");
        assertThatThrownBy(() -> encrypt("a", ROWS, schema("note = varchar(8)"), key))
                .hasMessageContainingAll("line 4", "15 bytes");
        for (String list : List.of("", "a, b", "'a',", "'a' 'b'", "'a', 'a'", "''")) {
            assertThatThrownBy(() -> encrypt("a", ROWS, schema("kind = enum(" + list + ")"), key))
                    .hasMessageContaining("an enum lists");
        }
    }

    @Test
    void hidesAVarcharsLength() throws IOException {
        CsvOptions options = schema("note = varchar(16)");
        assertThat(Files.size(encrypt("a", ROWS, options, key)))
                .isEqualTo(Files.size(encrypt("b", "note,n\nx,1\nx,2\nx,3\n", options, key)));
    }

    @Test
    void appendsCompanions() throws IOException {
        try (Workbench bench = new Workbench(folder, key).inPieces(2, 4)) {
            CsvOptions options = schema("kind = enum('it''s', 'a=b') clear\nnote = varchar(16) fingerprint");
            bench.add(ROWS, options)
                    .append(CsvFixture.open(
                            Files.writeString(folder.resolve("more.csv"), "kind,note\n,first\n"), options));
            assertThat(bench.ask("SELECT kind, note FROM t WHERE note = 'first'"))
                    .isEqualTo("a=b,first; NULL,first");
        }
    }

    @Test
    void fingerprintsEqualValuesAlike() throws IOException {
        CsvOptions both =
                CsvOptions.builder().fingerprint("id").fingerprint("day").build();
        Path a = encrypt("a", "id,day\n100,2024-01-31\n7,2024-02-01\n,2024-02-01\n", both, key);
        String other = "id,day\n100.00,2024-01-31 00:00:00\n700000.07,2024-02-01 00:00:00.001\n";
        Path b = encrypt("b", other, both, key);
        for (int column = 0; column < 2; column++) {
            assertThat(fingerprints(a, column).getFirst())
                    .isEqualTo(fingerprints(b, column).getFirst());
            assertThat(fingerprints(a, column).get(1))
                    .isNotEqualTo(fingerprints(b, column).get(1));
        }
        assertThat(fingerprints(a, 0).getLast()).isEqualTo(Cell.NULL);
        assertThat(fingerprints(encrypt("c", other, both, TestKeys.real()), 0))
                .doesNotContainAnyElementsOf(fingerprints(b, 0));
    }

    @Test
    void makesFingerprintsOnlyOnTheOwnersWord() throws IOException {
        CsvOptions options = schema("n = uint4 fingerprint");
        assertThatThrownBy(() -> encrypt("a", ROWS, options, key.publicKey()))
                .hasMessageContaining("only the owner's client key");
        CsvOptions foreign = CsvOptions.builder()
                .schema(encrypt("b", ROWS, options, TestKeys.real()))
                .build();
        assertThatThrownBy(() -> encrypt("c", "n\n1\n", foreign, key))
                .hasMessageContainingAll("has fingerprints", "anyone may have written it");
    }

    @Test
    void givesTimesTheirTypes() throws IOException {
        try (Workbench bench = new Workbench(folder, key)) {
            bench.add(
                    "a,b\n2024-01-31 09:30:00.5,2024-01-30T10:00:00+02:00\n",
                    CsvOptions.builder().clear("b").build());
            bench.query("SELECT a, b, b - a FROM t");
            try (Cursor rows = CellCursor.open(bench.result(), key)) {
                assertThat(rows.next()).isTrue();
                assertThat(rows.getTimestamp(0)).isEqualTo(LocalDateTime.parse("2024-01-31T09:30:00.5"));
                assertThat(rows.getInstant(1)).isEqualTo(Instant.parse("2024-01-30T08:00:00Z"));
                assertThat(rows.getDuration(2)).isEqualTo(Duration.parse("-P1DT1H30M0.5S"));
                assertThatThrownBy(() -> rows.getInstant(0)).hasMessageContaining("is TIMESTAMP, not TIMESTAMPTZ");
            }
        }
    }

    @Test
    @Tag("full")
    void scansAndSendsNoRows() throws IOException {
        StringBuilder csv = new StringBuilder("d,age,x,city\n");
        for (int row = 0; row < 9_000; row++) { // more than the groups that could be, or sending the rows is cheaper
            LocalDate day = LocalDate.ofEpochDay(18_000 + row);
            csv.append("%s,%d,%d.25,c%d\n".formatted(day, row % 90, row * 37, row % 11));
        }
        try (Workbench bench = new Workbench(folder, key).add(csv.toString(), CsvOptions.DEFAULTS)) {
            for (String query : List.of(
                    "EXTRACT(YEAR FROM d), SUM(x) FROM t GROUP BY 1",
                    "YEAR(d), MONTH(d), SUM(x) FROM t GROUP BY 1, 2",
                    "TO_CHAR(d, 'YYYY-MM'), SUM(x) FROM t GROUP BY 1",
                    "STDDEV(x), CORR(x, age) FROM t",
                    "MEDIAN(age) FROM t",
                    "UPPER(city), SUM(x) FROM t WHERE city LIKE 'c1%' GROUP BY 1")) {
                Explanation plan = bench.explain("SELECT " + query);
                assertThat(plan.method()).as(query).isEqualTo("scan");
                assertThat(plan.rowsSent()).as(query).isZero();
            }
        }
    }

    @Test
    @Tag("full")
    void scansTheEdgesOfMonths() throws IOException {
        StringBuilder csv = new StringBuilder("d,n\n,0\n");
        for (LocalDate first = LocalDate.of(1881, 1, 1); first.getYear() < 2059; first = first.plusMonths(23)) {
            csv.append("%s,1\n%s,2\n".formatted(first, first.minusDays(1)));
        }
        String sql = "SELECT YEAR(d), MONTH(d), SUM(n) FROM t GROUP BY 1, 2";
        try (Workbench bench = new Workbench(folder, key).add(csv.toString(), CsvOptions.DEFAULTS)) {
            String fromRows = bench.with(QueryOptions.defaults().withMethod(QueryMethod.BOOTSTRAP))
                    .ask(sql);
            assertThat(fromRows).startsWith("NULL,NULL,0; 1880,12,2; 1881,1,1; ");
            assertThat(bench.with(QueryOptions.defaults().withMethod(QueryMethod.SCAN))
                            .ask(sql))
                    .isEqualTo(fromRows);
        }
    }
}
