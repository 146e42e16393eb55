package dev.gyre.sql.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Jvm;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.Resealing;
import dev.gyre.container.SectionLink;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.spi.Keys;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Tables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No way of writing a table loses rows, counts them twice, or shows a value that its owner did not mean to show. */
class TableSafetyTest {
    private static final ClientKey OWNER = TestKeys.real();
    private static final Path GOLDEN =
            Path.of(System.getProperty("gyre.root"), "gyre-dist/src/test/resources/golden/0.1");

    @TempDir
    Path folder;

    private Path table;

    @BeforeEach
    void encryptJanuary() throws IOException {
        table = folder.resolve("jan.gyre");
        encrypt("pay,region\n1,north\n2,south\n", OWNER, table, options().clear("region"));
    }

    private static CsvOptions.Builder options() {
        return CsvOptions.builder();
    }

    private Path file(String text) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "", ".txt"), text);
    }

    private void encrypt(String csv, EncryptionKey key, Path out, CsvOptions.Builder options) throws IOException {
        Tables.encrypt(file(csv), key, out, options.build(), Progress.NONE);
    }

    private long append(String csv, CsvOptions.Builder options) throws IOException {
        return Tables.append(file(csv), OWNER, table, options.build(), Progress.NONE);
    }

    /** The call is refused for this reason, and leaves the table as it was. */
    private void assertRefused(ErrorCode code, String words, ThrowingCallable call) throws IOException {
        byte[] before = Files.readAllBytes(table);
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        GyreException.class, e -> assertThat(e.code()).isEqualTo(code));
        assertThat(table).hasBinaryContent(before);
        assertThat(folder).isDirectoryNotContaining("glob:**/.gyre-*");
    }

    @Test
    void aTableIsReplacedOnlyByForceAndNeverIfItIsAnInput() throws IOException {
        String february = "pay,region\n3,east\n";
        assertRefused(ErrorCode.ALREADY_EXISTS, "force", () -> encrypt(february, OWNER, table, options()));
        assertRefused(ErrorCode.ALREADY_EXISTS, "append", () -> encrypt(february, TestKeys.toy(), table, options()));
        Path link = Files.createSymbolicLink(folder.resolve("link.gyre"), table);
        assertRefused(
                ErrorCode.ALREADY_EXISTS,
                "an input",
                () -> encrypt(february, OWNER, table, options().schema(link).force()));
        Files.write(table, Arrays.copyOf(Files.readAllBytes(table), 100));
        assertRefused(ErrorCode.ALREADY_EXISTS, "force", () -> encrypt(february, OWNER, table, options()));
        encrypt(february, OWNER, table, options().force());
        assertThat(Tables.inspect(table).rows()).isEqualTo(1);
    }

    @Test
    void aFileFromALaterReleaseIsNeverReplaced() throws IOException {
        String whole = Files.readString(table, ISO_8859_1);
        for (String[] change :
                new String[][] {{"AES-128-CTR", "AES-256-CTR"}, {"planes", "planks"}, {"\n\5\0\2\0", "\n\5\0\3\0"}}) {
            assertThat(whole).contains(change[0]);
            Files.write(
                    table, Resealing.reseal(whole.replace(change[0], change[1]).getBytes(ISO_8859_1)));
            assertRefused(
                    ErrorCode.ALREADY_EXISTS,
                    "newer release",
                    () -> encrypt("pay\n3\n", OWNER, table, options().force()));
            assertRefused(ErrorCode.NEWER_FORMAT, "upgrade", () -> append("pay,region\n3,east\n", options()));
        }
    }

    @Test
    void aBatchIsAppendedAgainOnlyByForce() throws IOException {
        assertThat(append("pay,region\n3,east\n", options())).isEqualTo(3);
        assertRefused(ErrorCode.ALREADY_EXISTS, "force", () -> append("pay,region\n3,east\n", options()));
        assertRefused(ErrorCode.ALREADY_EXISTS, "force", () -> append("region,pay\nsouth,2\nnorth,1\n", options()));
        assertThat(append("pay,region\n3,east\n", options().force())).isEqualTo(4);
        assertThat(append("pay,region\n", options())).isEqualTo(4);
        try (TableFile file = TableFile.open(table)) {
            assertThat(file.batches().stream().map(RowBatch::fingerprint))
                    .hasSize(3)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aCopyIsKnownEvenAfterAnAppend() throws IOException {
        Path copy = Files.copy(table, folder.resolve("copy.gyre"));
        assertRefused(ErrorCode.ALREADY_EXISTS, "copies of one table", () -> Table.open(List.of(table, copy)));
        append("pay,region\n3,east\n", options());
        assertRefused(ErrorCode.ALREADY_EXISTS, "copies of one table", () -> Table.open(List.of(copy, table)));
    }

    @Test
    void anAuthenticatedTableVouchesForItsClearColumns() throws IOException {
        append("pay,region\n3,east\n", options());
        Path february = folder.resolve("feb.gyre");
        encrypt("pay,region\n4,west\n", OWNER, february, options().schema(table));
        assertThat(Files.readString(february, ISO_8859_1)).contains("west");
    }

    @Test
    void aTableThatServesAsTheSchemaDropsNoColumnUnasked() throws IOException {
        Path february = folder.resolve("feb.gyre");
        String csv = "pay,bonus,region\n4,1,west\n";
        assertRefused(
                ErrorCode.BAD_TEXT_FILE,
                "would lose: bonus",
                () -> encrypt(csv, OWNER, february, options().schema(table)));
        encrypt(csv, OWNER, february, options().schema(table).columns(List.of("pay", "region")));
        Table.open(List.of(table, february)).close();
    }

    @Test
    void aTableWhoseTagWasTakenOffDoesNotPassForAContributors() throws IOException {
        try (TableFile file = TableFile.open(table);
                OutputStream out = Files.newOutputStream(folder.resolve("stripped.gyre"))) {
            ContainerWriter container = new ContainerWriter(out, FileKind.TABLE, file.keyId());
            ColumnData.Encrypted pay = (ColumnData.Encrypted) file.read(0, 0);
            SectionLink column = container.linkedSection(section -> {
                Ciphertexts.write(pay.values(), section);
                Ciphertexts.write(Objects.requireNonNull(pay.present()), section);
            });
            TableHead head = new TableHead(
                    new Schema(List.of(file.schema().column(0))),
                    List.of(file.encoding(0)),
                    Map.of(),
                    List.of(new TableHead.GroupEntry(2, container.linkedSection(column::write))),
                    file.batches(),
                    true,
                    null);
            container.finish(container.linkedSection(head::write), null);
        }
        assertRefused(
                ErrorCode.DAMAGED_FILE,
                "fails authentication",
                () -> Tables.decrypt(folder.resolve("stripped.gyre"), OWNER));
    }

    @Test
    void theOwnersRowsCannotBeMovedIntoAFileOfFormatOne() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (TableFile file = TableFile.open(table)) {
            ContainerWriter container = new ContainerWriter(bytes, FileKind.TABLE, file.keyId());
            Ciphertext secondRow =
                    ((ColumnData.Encrypted) file.read(0, 0)).values().slice(1, 2);
            long column = container.section(section -> Ciphertexts.write(secondRow, section));
            long directory = container.section(section -> section.writeLong(column));
            container.finish(container.section(head -> {
                // One column, bonus = int8 not null, and one group of one row.
                head.writeInt(1);
                head.writeString("bonus");
                head.writeInt(0);
                head.writeInt(8);
                head.writeBoolean(true);
                head.writeBoolean(false);
                head.writeBoolean(false);
                head.writeInt(1);
                head.writeInt(1);
                head.writeLong(directory);
            }));
        }
        String old = bytes.toString(ISO_8859_1).replace("\n\5\0\2\0", "\n\5\0\1\0");
        Files.write(table, Resealing.reseal(old.getBytes(ISO_8859_1)));
        assertRefused(
                ErrorCode.DAMAGED_FILE,
                "encoding",
                () -> Tables.decrypt(table, OWNER).toList());
    }

    @Test
    void aKeyOfThisReleaseRefusesFormatOneUnderItsName() throws IOException {
        Path saved = folder.resolve("client.key");
        ClientKey.load(GOLDEN.resolve("client.key")).save(saved);
        assertThat(Tables.decrypt(GOLDEN.resolve("table.gyre"), ClientKey.load(saved))
                        .toList())
                .isNotEmpty();

        // The same secret and id, but marked as new: the flag is the last byte before the footer.
        byte[] key = Files.readAllBytes(saved);
        key[key.length - 21] = 1;
        ClientKey marked = ClientKey.load(Files.write(saved, Resealing.reseal(key)));
        assertRefused(
                ErrorCode.DAMAGED_FILE,
                "fails authentication",
                () -> Tables.decrypt(GOLDEN.resolve("table.gyre"), marked));
        assertThat(Tables.decrypt(GOLDEN.resolve("tables/public-north.gyre"), marked)
                        .toList())
                .isNotEmpty();
        assertThat(Keys.isNewerThanFormatOne(OWNER)).isTrue();
    }

    @Test
    void theNextWriteRemovesWhatAKilledOneLeft() throws IOException {
        List<Path> hidden = new ArrayList<>();
        Outputs.writeAlone(folder.resolve("plain.csv"), _ -> {
            try (Stream<Path> all = Files.walk(folder)) {
                all.filter(path -> path.toString().contains(".gyre-")).forEach(hidden::add);
            }
        });
        assertThat(hidden).hasSize(3);
        for (Path path : hidden) {
            if (path.toString().endsWith(".lock") || path.endsWith("unfinished")) {
                Files.createFile(path);
            } else {
                Files.createDirectory(path);
            }
        }
        Outputs.writeClear(folder.resolve("plain.csv"), List.of(), false, out -> out.write('a'));
        assertThat(folder).isDirectoryNotContaining("glob:**/.gyre-*");
    }

    @Test
    void decryptedRowsReplaceATextFileOnlyByForceAndNeverATable() throws IOException {
        Path source = file("pay\n1\n");
        assertRefused(
                ErrorCode.ALREADY_EXISTS,
                "force",
                () -> Outputs.writeClear(source, List.of(), false, out -> out.write('a')));
        assertRefused(
                ErrorCode.ALREADY_EXISTS,
                "table",
                () -> Outputs.writeClear(table, List.of(), true, out -> out.write('a')));
        assertThat(source).hasContent("pay\n1\n");
        Outputs.writeClear(source, List.of(), true, out -> out.write('a'));
        assertThat(source).hasContent("a");
    }

    @Test
    void aTableThatAnyoneCouldHaveMadeVouchesForNothing() throws IOException {
        Path forged = file("pay = int16 clear\nssn = text clear\n");
        encrypt(
                "pay,ssn\n1,x\n",
                OWNER.publicKey(),
                table,
                options().schema(forged).force());
        String secrets = "pay,ssn\n9000,078-05-1120\n";
        Path own = file("pay = int16\n");
        assertRefused(
                ErrorCode.NOT_PERMITTED,
                "public key",
                () -> append(secrets, options().schema(own)));
        Path out = folder.resolve("feb.gyre");
        for (EncryptionKey key : List.of(OWNER, OWNER.publicKey(), TestKeys.toy())) {
            assertRefused(
                    ErrorCode.NOT_PERMITTED,
                    "column ssn",
                    () -> encrypt(secrets, key, out, options().schema(table).clear("pay")));
        }
        assertThat(out).doesNotExist();
    }

    @Test
    void anOldTableNeedsItsClearColumnsNamedOnceAndThenHasPlanes() throws IOException {
        ClientKey key = ClientKey.load(GOLDEN.resolve("client.key"));
        Files.write(table, Files.readAllBytes(GOLDEN.resolve("table.gyre")));
        Path old = Files.copy(table, folder.resolve("old.gyre"));
        StringWriter text = new StringWriter();
        Tables.writeCsv(Tables.decrypt(old, key), text);
        List<String> lines = text.toString().lines().toList();
        Path again = file(text.toString());
        Path more = file(lines.get(0) + "\n" + lines.get(1) + "\n");
        CsvOptions.Builder named = options();
        try (TableFile file = TableFile.open(old)) {
            assertThat(file.hasPlanes()).isFalse();
            assertThat(file.underPublicKey()).isFalse();
            file.schema().columns().stream().filter(Column::clear).forEach(column -> named.clear(column.name()));
        }
        assertRefused(
                ErrorCode.NOT_PERMITTED,
                "clear",
                () -> Tables.append(more, key, table, CsvOptions.DEFAULTS, Progress.NONE));
        assertRefused(
                ErrorCode.ALREADY_EXISTS,
                "force",
                () -> Tables.append(again, key, table, named.build(), Progress.NONE));

        Tables.append(more, key, table, named.build(), Progress.NONE);
        assertThat(Tables.decrypt(table, key).toList())
                .hasSize(lines.size())
                .containsSequence(Tables.decrypt(old, key).toList());
        try (TableFile file = TableFile.open(table)) {
            assertThat(file.hasPlanes()).isTrue();
            assertThat(file.ownedBy(key).isAuthenticated()).isTrue();
        }
        assertRefused(ErrorCode.ALREADY_EXISTS, "copies of one table", () -> Table.open(List.of(old, table)));
    }

    @Test
    void anOldTableThatThePublicKeyMadeIsAdoptedOnlyByForce() throws IOException {
        ClientKey key = ClientKey.load(GOLDEN.resolve("client.key"));
        Files.write(table, Files.readAllBytes(GOLDEN.resolve("tables/public-north.gyre")));
        List<List<Cell>> before = Tables.decrypt(table, key).toList();
        StringWriter text = new StringWriter();
        Tables.writeCsv(Tables.decrypt(table, key), text);
        Path more = file(text.toString());
        CsvOptions.Builder named = options();
        try (TableFile file = TableFile.open(table)) {
            file.schema().columns().stream().filter(Column::clear).forEach(column -> named.clear(column.name()));
        }
        assertRefused(
                ErrorCode.NOT_PERMITTED, "adopt", () -> Tables.append(more, key, table, named.build(), Progress.NONE));
        assertThat(Tables.append(more, key, table, named.force().build(), Progress.NONE))
                .isEqualTo(2L * before.size());
    }

    @Test
    void noOtherThreadOrProcessWritesDuringAnAppendThoughTheTableIsRead() throws Exception {
        Path keyFile = folder.resolve("client.key");
        OWNER.save(keyFile);
        Path rivalRows = file("pay,region\n4,west\n");
        Path link = Files.createSymbolicLink(folder.resolve("link.gyre"), table);
        StringBuilder rival = new StringBuilder();
        Progress meanwhile = (done, _) -> {
            if (done > 0) {
                return;
            }
            try {
                Tables.inspect(table);
                assertThatThrownBy(() -> append("pay,region\n4,west\n", options()))
                        .hasMessageContaining("another write");
                assertThatThrownBy(
                                () -> encrypt("pay\n4\n", OWNER, link, options().force()))
                        .hasMessageContaining("another write");
                rival.append(Jvm.run(folder, Rival.class.getName(), rivalRows.toString()));
            } catch (IOException | InterruptedException e) {
                throw new AssertionError(e);
            }
        };
        Tables.append(file("pay,region\n3,east\n"), OWNER, table, CsvOptions.DEFAULTS, meanwhile);
        assertThat(rival).contains("IN_USE");
        assertThat(append("pay,region\n4,west\n", options())).isEqualTo(4);
    }

    static final class Rival {
        private Rival() {}

        static void main(String[] arguments) throws IOException {
            ClientKey key = ClientKey.load(Path.of("client.key"));
            try {
                Tables.append(Path.of(arguments[0]), key, Path.of("jan.gyre"), CsvOptions.DEFAULTS, Progress.NONE);
            } catch (GyreException e) {
                System.out.println(e.code());
            }
        }
    }
}
