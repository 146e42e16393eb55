package dev.gyre.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.sql.table.ColumnData;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RewriteTest {
    private static final Path GOLDEN =
            Path.of(System.getProperty("gyre.root"), "gyre-dist/src/test/resources/golden/0.1");
    private static final String HEADER = "id,name,size,note,pay,seen,region\n";

    @TempDir
    Path folder;

    private ClientKey key = TestKeys.simulated();
    private Path table;
    private Path out;

    private Path file(String text) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "", ".txt"), text);
    }

    @BeforeEach
    void encryptTwoBatches() throws IOException {
        table = folder.resolve("old.gyre");
        out = folder.resolve("new.gyre");
        CsvOptions options = CsvOptions.builder()
                .type("size", "enum('S', 'L')")
                .type("note", "varchar(16)")
                .fingerprint("id")
                .clear("region")
                .force()
                .build();
        Path first = file(HEADER + "1,Ada,S,first,1.50,2024-01-01 10:00:00,n\n2,Bob,L,second,,2024-01-02 11:00:00,s\n");
        Tables.encrypt(first, key, table, options, Progress.NONE);
        Tables.append(file(HEADER + "3,Abe,L,,9.25,,n\n"), key, table, CsvOptions.DEFAULTS, Progress.NONE);
    }

    private RewriteSummary rewrite(RewriteOptions options) throws IOException {
        return Tables.rewrite(table, key, out, options, Progress.NONE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            pay > 2                                   | 12
            NOT pay > 2                               | 23
            pay IS NULL                               | 13
            NULL                                      | 123
            t.name LIKE 'A%'                          | 2
            name IN ('Bob', 'Eve') OR id BETWEEN 3 AND 4 | 1
            size = 'L' AND region <> 's'              | 12
            UPPER(note) = 'FIRST' OR note = 'second'  | 3
            seen >= DATE '2024-01-01' + INTERVAL '1' DAY | 13
            pay / 4 = 0.375                           | 23
            true                                      | ``
            """)
    void deletesTheRowsForWhichTheConditionIsTrue(String condition, String left) throws IOException {
        RewriteSummary done = rewrite(RewriteOptions.defaults().withDelete(condition));
        assertThat(done).isEqualTo(new RewriteSummary(left.length(), 3 - left.length(), false));
        assertThat(Tables.decrypt(out, key).toList())
                .isEqualTo(Tables.decrypt(table, key).toList().stream()
                        .filter(row -> left.contains(row.getFirst().toString()))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nmae = 'Bob'     | did you mean name
            name = 1         | text
            id               | boolean
            SUM(id) > 1      | aggregate
            id IN (SELECT 1) | subquery
            NOSUCH(id) = 1   | no function
            id = 1 LIMIT 1   | LIMIT
            ``               | expected
            """)
    void refusesABadCondition(String condition, String words) {
        assertThatThrownBy(() -> rewrite(RewriteOptions.defaults().withDelete(condition)))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining(words);
        assertThat(out).doesNotExist();
    }

    @Test
    void underANewKeyDeletedTextIsGoneAndAllElseIsCarriedOver() throws IOException {
        key = TestKeys.real();
        encryptTwoBatches();
        ClientKey next = TestKeys.toy();
        rewrite(RewriteOptions.defaults().withDelete("name = 'Bob'").withNewKey(next));
        assertThat(Tables.decrypt(out, next).toList()).hasSize(2);
        assertThatThrownBy(() -> Tables.decrypt(out, key)).isInstanceOf(GyreException.class);
        try (TableFile before = TableFile.open(table);
                TableFile after = TableFile.open(out)) {
            assertThat(after.schema()).isEqualTo(before.schema());
            assertThat(after.dictionary(1).open(next).words()).containsExactly("Abe", "Ada");
            int fingerprints = after.schema().fingerprint(0).orElseThrow();
            assertThat(((ColumnData.Clear) after.read(0, fingerprints)).cells())
                    .hasSize(2)
                    .doesNotContainAnyElementsOf(((ColumnData.Clear) before.read(0, fingerprints)).cells());
        }
        Path again = file(HEADER + "3,Abe,L,,9.25,,n\n");
        assertThatThrownBy(() -> Tables.append(again, next, out, CsvOptions.DEFAULTS, Progress.NONE))
                .hasMessageContaining("count twice");
    }

    @Test
    void changesTheNamedColumnsAlone() throws IOException {
        rewrite(RewriteOptions.defaults()
                .withSchema(file("pay = decimal(12,3)\nsize = text\nname = varchar(8)\nseen = timestamp(3)\n")));
        assertThat(Tables.decrypt(out, key).toList().getFirst())
                .hasToString("[1, Ada, S, first, 1.500, 2024-01-01 10:00:00, n]");
        assertThatThrownBy(() -> Table.open(List.of(table, out))).isInstanceOf(GyreException.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            id = uint1                 | row 2, column id: the value does not fit uint1
            pay = decimal(9,1)         | row 3, column pay: the value has more decimal places
            pay = decimal(9,2) not null | row 2, column pay: the value is NULL
            name = enum('Ada', 'Abe')  | row 2, column name
            note = varchar(5)          | row 2, column note
            seen = date                | row 1, column seen
            bonus = int8               | does not have
            """)
    void refusesATypeThatDoesNotHoldAValue(String line, String words) throws IOException {
        RewriteOptions options = RewriteOptions.defaults().withSchema(file(line));
        assertThatThrownBy(() -> rewrite(options)).hasMessageContaining(words);
        assertThat(out).doesNotExist();
    }

    @Test
    void replacesATableOnlyByForce() throws IOException {
        out = table;
        RewriteOptions options = RewriteOptions.defaults().withDelete("id = 1");
        assertThatThrownBy(() -> rewrite(options)).hasMessageContaining("force");
        assertThat(rewrite(options.withForce()).rows()).isEqualTo(2);
        assertThat(Tables.inspect(table).rows()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"table.gyre", "tables/public-north.gyre"})
    void bringsAnOldTableToTheNewestFormat(String name) throws IOException {
        key = ClientKey.load(GOLDEN.resolve("client.key"));
        table = GOLDEN.resolve(name);
        assertThat(rewrite(RewriteOptions.defaults()).adopted()).isTrue();
        assertThat(Tables.decrypt(out, key).toList())
                .isEqualTo(Tables.decrypt(table, key).toList());
        try (TableFile file = TableFile.open(out)) {
            assertThat(file.hasPlanes()).isTrue();
            assertThat(file.ownedBy(key).isAuthenticated()).isTrue();
        }
        assertThatThrownBy(() -> Table.open(List.of(table, out))).hasMessageContaining("copies");
    }

    @Test
    void aClearColumnThatAnyoneCouldHaveChosenIsNotVouchedFor() throws IOException {
        key = TestKeys.real();
        CsvOptions forged = CsvOptions.builder()
                .schema(file("pay = int16\nssn = text clear\n"))
                .force()
                .build();
        Tables.encrypt(file("pay,ssn\n1,x\n"), key.publicKey(), table, forged, Progress.NONE);
        rewrite(RewriteOptions.defaults());
        Path secrets = file("pay,ssn\n9000,y\n");
        assertThatThrownBy(() -> Tables.append(secrets, key, out, CsvOptions.DEFAULTS, Progress.NONE))
                .hasMessageContaining("column ssn is not encrypted");
        Tables.append(secrets, key, out, CsvOptions.builder().clear("ssn").build(), Progress.NONE);
        assertThat(Tables.append(file("pay,ssn\n2,z\n"), key, out, CsvOptions.DEFAULTS, Progress.NONE))
                .isEqualTo(3);
    }
}
