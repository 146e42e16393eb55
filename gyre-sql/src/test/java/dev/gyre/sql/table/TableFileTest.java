package dev.gyre.sql.table;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.container.Resealing;
import dev.gyre.spi.Keys;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.csv.CsvFixture;
import dev.gyre.sql.csv.CsvTable;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableFileTest {
    private static final String HEADER = "n,price,day,late,city,region\n";
    private static final String ROWS = """
            -170141183460469231731687303715884105728,1.50,1969-12-31,true,Oslo,north
            5,,2024-02-29,,Málaga,
            ,99.99,,false,,south
            7,0.01,2000-01-01,true,Oslo,north
            """;

    @TempDir
    Path folder;

    private ClientKey key = TestKeys.simulated();
    private final CsvOptions.Builder options = CsvOptions.builder().narrow().clear("region");

    private CsvTable csv(String text) throws IOException {
        return CsvFixture.open(Files.writeString(Files.createTempFile(folder, "", ".csv"), text), options.build());
    }

    private Path encrypt(String text, int groupRows) throws IOException {
        Path table = Files.createTempFile(folder, "", ".gyre");
        new Encryption(groupRows, Progress.NONE).encrypt(csv(text), Encrypter.of(key), table);
        return table;
    }

    private long append(String text, Path table, Progress progress) throws IOException {
        Path more = Files.writeString(folder.resolve("more.csv"), text);
        return new Encryption(3, progress)
                .append(file -> CsvFixture.openToAppend(more, CsvOptions.DEFAULTS, file.schema()), key, table);
    }

    private List<List<Cell>> decrypt(Path table) throws IOException {
        try (TableFile file = TableFile.open(table)) {
            return new DecryptedTable(file, key).toList();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 4, 5})
    void givesEveryRowBackWhateverTheGroups(int groupRows) throws IOException {
        assertThat(decrypt(encrypt(HEADER + ROWS, groupRows)))
                .isEqualTo(csv(HEADER + ROWS).toList());
        assertThat(decrypt(encrypt(HEADER, groupRows))).isEmpty();
    }

    @Test
    void hidesAllButClearColumnsUnderARealKey() throws IOException {
        key = TestKeys.real();
        Path table = encrypt(HEADER + ROWS, 3);
        assertThat(decrypt(table)).isEqualTo(csv(HEADER + ROWS).toList());
        assertThat(Files.readString(table, StandardCharsets.ISO_8859_1))
                .contains("north")
                .doesNotContain("Oslo");
    }

    @Test
    void lengthDependsOnTheSchemaAndRowCountAlone() throws IOException {
        key = TestKeys.real();
        options.type("n", "int16 null").type("city", "text(16) null");
        String essay = "é".repeat(15_000);
        Path one = encrypt("n,city,region\n" + "1,ok,x\n,,x\n".repeat(600), Limits.GROUP_ROWS);
        Path other =
                encrypt("n,city,region\n9,Oslo,x\n" + ("-30000," + essay + ",x\n").repeat(1199), Limits.GROUP_ROWS);
        assertThat(Files.size(one)).isEqualTo(Files.size(other));
        append("n,city,region\n1,ok,x\n", one, Progress.NONE);
        append("n,city,region\n1," + "a".repeat(2000) + ",x\n", other, Progress.NONE);
        assertThatThrownBy(() -> append("n,city,region\n1,b" + essay + ",x\n", other, Progress.NONE))
                .hasMessageContainingAll("has room for 32768", "city=text(256)");
        assertThat(Files.size(one)).isEqualTo(Files.size(other));
    }

    @Test
    void readsOneColumnOfOneGroupFromAChannel() throws IOException {
        try (TableFile file = TableFile.open("part", Files.newByteChannel(encrypt(HEADER + ROWS, 2)))) {
            ColumnData.Encrypted price = (ColumnData.Encrypted) file.read(1, 1);
            assertThat(key.decryptLongs(price.values())).containsExactly(9999, 1);
            ColumnData.Encrypted city = (ColumnData.Encrypted) file.read(1, 4);
            assertThat(key.decryptLongs(city.values())).containsExactly(0, 1);
            assertThat(key.decryptBooleans(Objects.requireNonNull(city.present())))
                    .containsExactly(false, true);
            assertThat(key.decryptBigIntegers(file.hashes(4)))
                    .containsExactly(Dictionary.hash("Ma\u0301laga"), Dictionary.hash("Oslo"));
        }
    }

    @Test
    void sortsWordsByCodePointAndPadsThem() {
        Dictionary dictionary = new Dictionary(List.of("😀", "\uff5e", "a", "Z", "é"), 0);
        assertThat(dictionary.words()).containsExactly("Z", "a", "é", "\uff5e", "😀");
        assertThat(dictionary.hashes()).hasSize(8).endsWith(BigInteger.ZERO, BigInteger.ZERO, BigInteger.ZERO);
        assertThat(Dictionary.hash("abc").toString(16)).isEqualTo("ba7816bf8f01cfea414140de5dae2223");
    }

    @Test
    void sealsWithAFreshNonceForOneKey() {
        Dictionary dictionary = new Dictionary(List.of("x".repeat(500), "y"), 0);
        SealedDictionary sealed = SealedDictionary.seal(dictionary, 512, TestKeys.real());
        assertThat(sealed).isNotEqualTo(SealedDictionary.seal(dictionary, 512, TestKeys.real()));
        assertThat(sealed.paddedBytes()).isEqualTo(512);
        assertThat(sealed.open(TestKeys.real()).words()).isEqualTo(dictionary.words());
        assertThatThrownBy(() -> sealed.open(TestKeys.toy())).hasMessageContaining("another key");
    }

    @Test
    void appendsRowsAndWordsKeepingCodesInOrder() throws IOException {
        Path table = encrypt(HEADER + ROWS, 3);
        String more = "1,2.5,2001-01-01,no,Aarhus,west\n2,3,,yes,Oslo,west\n3,4,,yes,Nice,west\n";
        assertThat(append(HEADER + more, table, Progress.NONE)).isEqualTo(7);
        assertThat(decrypt(table)).isEqualTo(csv(HEADER + ROWS + more).toList());
        try (TableFile file = TableFile.open(table)) {
            assertThat(IntStream.range(0, file.groups()).map(file::rows)).containsExactly(3, 1, 3);
            assertThat(file.segments().getLast().dictionary(4).open(key).words())
                    .containsExactly("Aarhus", "Málaga", "Nice", "Oslo");
        }
    }

    @Test
    void aRefusedOrFailedAppendLeavesTheTableWhole() throws IOException {
        Path table = encrypt(HEADER + ROWS, 3);
        byte[] before = Files.readAllBytes(table);
        assertThatThrownBy(() -> append(HEADER + "1,500,,,,\n", table, Progress.NONE))
                .hasMessageContainingAll("line 2", "price", "price=decimal(uint16,2)");
        String words = IntStream.range(0, 3).mapToObj(i -> "1,,,,w" + i + ",\n").collect(joining());
        assertThatThrownBy(() -> append(HEADER + words, table, Progress.NONE)).hasMessageContaining("city=text(16)");
        Progress failing = (done, _) -> {
            if (done > 0) {
                throw new IllegalStateException("stopped halfway");
            }
        };
        assertThatThrownBy(() -> append(HEADER + "1,,,,,\n", table, failing)).hasMessage("stopped halfway");
        assertThat(table).hasBinaryContent(before);
        assertThat(folder).isDirectoryNotContaining("glob:**/.gyre-*");
    }

    @Test
    void refusesEveryCutAndEveryFlippedByteBeforeTheFirstRow() throws IOException {
        byte[] whole = Files.readAllBytes(encrypt("city,region\nOslo,x\n", 1));
        for (int i = 0; i < whole.length; i++) {
            byte[] flipped = whole.clone();
            flipped[i] ^= 0x10;
            assertRefused(flipped);
            assertRefused(Arrays.copyOf(whole, i));
        }
    }

    @Test
    void refusesEveryChangeWhoseChecksumsWereMadeToHold() throws IOException {
        byte[] whole = Files.readAllBytes(encrypt("city,region\nOslo,x\nLyon,y\n", 1));
        int changes = 0;
        for (int i = 0; i < whole.length; i++) {
            byte[] forged = whole.clone();
            forged[i] ^= 1;
            forged = Resealing.reseal(forged);
            if (!Arrays.equals(forged, whole)) {
                assertRefused(forged);
                changes++;
            }
        }
        assertThat(changes).isGreaterThan(whole.length * 9 / 10);
    }

    private void assertRefused(byte[] bytes) throws IOException {
        Path bad = Files.write(folder.resolve("bad.gyre"), bytes);
        assertThatThrownBy(() -> DecryptedTable.open(bad, key))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("bad.gyre");
    }

    @Test
    void authenticatesTheHeadAndADictionaryWithoutTheRows() throws IOException {
        Path table = encrypt(HEADER + ROWS.repeat(100), 400);
        byte[] bytes = Files.readAllBytes(table);
        bytes[bytes.length / 2] ^= 1;
        try (TableFile file = TableFile.open(Files.write(table, Resealing.reseal(bytes)))) {
            file.verify();
            TableFile owned = file.ownedBy(key);
            assertThat(owned.isAuthenticated()).isTrue();
            assertThat(owned.dictionary(4).open(key).words()).containsExactly("Málaga", "Oslo");
            assertThatThrownBy(() -> owned.read(0, 0)).hasMessageContaining("fails authentication");
        }
    }

    @Test
    void storesSixBytesABitUnderTheClientKeyAndTwoScalesUnderThePublicKey() throws IOException {
        key = TestKeys.real();
        options.type("n", "int12 null");
        String text = "n,region\n" + "-7,x\n,x\n".repeat(50);
        Path own = encrypt(text, Limits.GROUP_ROWS);
        assertThat(Files.size(own)).isLessThan(100 * (13 * 6 + 6) + 700);
        Path contributed = folder.resolve("contributed.gyre");
        new Encryption(Progress.NONE).encrypt(csv(text), Encrypter.of(key.publicKey()), contributed);
        for (Path table : List.of(own, contributed)) {
            assertThat(decrypt(table)).isEqualTo(csv(text).toList());
            try (TableFile file = TableFile.open(table)) {
                assertThat(file.hasPlanes()).isTrue();
                assertThat(file.underPublicKey()).isEqualTo(table.equals(contributed));
                assertThat(file.planes(0, 0).values().count()).isEqualTo(file.underPublicKey() ? 24 : 12);
            }
        }
    }

    @Test
    void refusesAnotherOwnersKey() throws IOException {
        Path table = encrypt(HEADER + ROWS, 3);
        String owner = Keys.id(key).toString();
        key = TestKeys.toy();
        assertThatThrownBy(() -> decrypt(table)).hasMessageContaining(owner);
        assertThatThrownBy(() -> append(HEADER + ROWS, table, Progress.NONE)).hasMessageContaining(owner);
    }

    @Test
    void joinsFilesOfEqualSchemaOnly() throws IOException {
        Path first = encrypt("a,city,region\n1,Oslo,x\n", 3);
        try (Table table = Table.open(List.of(first, encrypt("A,city,region\n2,Lyon,y\n3,Nice,y\n", 3)))) {
            assertThat(table.rows()).isEqualTo(3);
        }
        Path wider = encrypt("a,city,region\n100,Oslo,x\n", 3);
        assertThatThrownBy(() -> Table.open(List.of(first, wider))).hasMessageContainingAll("uint8", "option schema");
        assertThatThrownBy(() -> Table.open(List.of(first, first))).hasMessageContaining("twice");
        key = TestKeys.toy();
        Path foreign = encrypt("a,city,region\n1,Oslo,x\n", 3);
        assertThatThrownBy(() -> Table.open(List.of(first, foreign))).hasMessageContaining("same owner");
    }
}
