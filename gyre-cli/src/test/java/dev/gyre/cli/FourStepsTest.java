package dev.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ClientKey;
import dev.gyre.IntType;
import dev.gyre.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** keygen, encrypt, query and decrypt, and the commands beside them, under real keys. */
class FourStepsTest extends CommandTest {
    private static final String PEOPLE = "age,city,late\n44,Málaga,true\n31,Oslo,\n58,Oslo,true\n";

    @TempDir
    static Path keys;

    private static Path client;
    private static Path server;

    private Path csv;
    private Path table;
    private Path result;

    @BeforeAll
    static void makeKeys() {
        new CommandTest() {}.gyre("keygen", "--out", keys.resolve("new")).result();
        client = keys.resolve("new/client.key");
        server = keys.resolve("new/server.key");
    }

    @BeforeEach
    void encrypt() throws IOException {
        csv = file("people.csv", PEOPLE);
        table = folder.resolve("people.gyre");
        result = folder.resolve("result.gyre");
        assertThat(gyre("encrypt", csv, "--key", client, "--out", table, "--narrow")
                        .result())
                .isEmpty();
    }

    @Test
    void keygenKeepsTheSecretPrivateAndNeverOverwrites() throws IOException {
        assertThat(Files.getPosixFilePermissions(client)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        byte[] before = Files.readAllBytes(client);
        assertThat(gyre("keygen", "--out", client.getParent()).failure()).contains("already exists");
        assertThat(gyre("encrypt", csv, "--key", client, "--out", server).failure())
                .contains("a server key");
        assertThat(gyre("encrypt", csv, "--key", client, "--out", client).failure())
                .contains("would be lost");
        assertThat(client).hasBinaryContent(before);
    }

    @Test
    void answersAsExplained() {
        String sql = "SELECT COUNT(*) AS n, SUM(age) AS s FROM people WHERE late AND city = 'Oslo'";
        Outcome query = gyre("query", table, "--key", server, sql, "--out", result, "--device", "cpu");
        assertThat(query.result()).isEmpty();
        assertThat(gyre("decrypt", result, "--key", client).result()).isEqualTo("n,s\n1,58\n");
        assertThat(gyre("inspect", result).result()).contains("a query result", sql);

        String products = query.err().replaceAll("(?s).*Ran a scan of (\\d+) products.*", "$1");
        assertThat(gyre("explain", csv, sql, "--narrow", "--json", "--device", "cpu")
                        .result())
                .contains("\"products\": " + products + ",", "\"layers\": ", "\"seconds\": ");
    }

    @Test
    void appendsAndDecryptsTheTable() throws IOException {
        Path more = file("more.csv", "late;AGE;city\nno;20;Lyon\n");
        gyre("encrypt", more, "--key", client, "--out", table, "--append", "--type", "age=integer")
                .result();
        assertThat(gyre("decrypt", table, "--key", client).result()).isEqualTo(PEOPLE + "20,Lyon,false\n");
        assertThat(gyre("encrypt", more, "--key", client, "--out", table, "--append", "--clear", "age")
                        .failure())
                .contains("age in clear");
        Path old = file("old.csv", "age,city,late\n101,Oslo,no\n");
        assertThat(gyre("encrypt", old, "--key", client, "--out", table, "--append")
                        .failure())
                .contains("line 2", "--type age=uint8");
    }

    @Test
    void decryptsToAFileButNeverOverAKey() throws IOException {
        Path back = folder.resolve("back.csv");
        assertThat(gyre("decrypt", table, "--key", client, "--out", back).result())
                .isEmpty();
        assertThat(back).content(UTF_8).isEqualTo(PEOPLE);
        assertThat(gyre("decrypt", table, "--key", client, "--out", server).failure())
                .contains("would be lost");
        Path foreign = file("foreign.key", "\3\0\0\0secret");
        assertThat(gyre("decrypt", table, "--key", client, "--out", foreign).failure())
                .contains("would be lost");
    }

    @Test
    void queriesSeveralFilesAsOneTable() throws IOException {
        Path part = folder.resolve("part.gyre");
        Path more = file("more.csv", "age,city,late\n2,Lyon,no\n");
        gyre("encrypt", more, "--key", client, "--out", part, "--schema", table).result();
        gyre("query", table, part, "SELECT city FROM t ORDER BY city", "--key", server, "--out", result)
                .result();
        assertThat(gyre("decrypt", result, "--key", client).result()).isEqualTo("city\nLyon\nMálaga\nOslo\nOslo\n");
    }

    @Test
    void inspectShowsAProgramsInputsAndOutputs(@TempDir Path scratch) throws IOException {
        Path file = scratch.resolve("program.gyre");
        Program.trace(p -> p.output("best", p.input("bid", IntType.UINT16).top(3)))
                .save(file);
        assertThat(gyre("inspect", file).result())
                .contains("is a program", "(bid: u16) -> (best: u16)")
                .doesNotContain("key id");
    }

    @Test
    void inspectShowsTheShapeAndNoValue() {
        assertThat(gyre("inspect", table).result())
                .contains("an encrypted table", "age  = uint6 not null", "late = boolean null", "padded to 2 entries")
                .doesNotContain("Oslo");
        assertThat(gyre("inspect", client).result()).contains("a client key", "secret");
        assertThat(gyre("inspect", csv).failure()).contains("not a Gyre file");
    }

    @Test
    void refusesTheWrongFileOrKey() throws IOException {
        String sql = "SELECT COUNT(*) FROM t";
        assertThat(gyre("decrypt", table, "--key", server).failure()).contains("a server key, not a client key");
        assertThat(gyre("query", table, sql, "--key", client, "--out", result).failure())
                .contains("not a server key");
        assertThat(gyre("query", csv, sql, "--key", server, "--out", result).failure())
                .contains("not an encrypted table");
        assertThat(gyre("query", table, sql, "--key", server, "--out", table).failure())
                .contains("would be lost");
        assertThat(gyre("encrypt", table, "--key", client, "--out", result).failure())
                .contains("not CSV");
        assertThat(gyre("encrypt", csv, "--key", client, "--out", csv).failure())
                .contains("would be lost");

        byte[] newer = Files.readAllBytes(table);
        newer[10]++;
        assertThat(gyre("encrypt", csv, "--key", client, "--out", Files.write(folder.resolve("newer.gyre"), newer))
                        .failure())
                .contains("newer release", "would be lost");

        Path notes = file("notes.csv", "a\n1\n");
        assertThat(gyre("encrypt", csv, "--key", client, "--out", notes).failure())
                .contains("would be lost");
        assertThat(gyre("encrypt", csv, "--key", client, "--out", result, "--append")
                        .failure())
                .contains("there is no table");

        Path other = folder.resolve("other.key");
        ClientKey.generate().save(other);
        assertThat(gyre("decrypt", table, "--key", other).failure()).contains("same owner");
        gyre("encrypt", csv, "--key", other, "--out", table, "--force").result();
        assertThat(gyre("query", table, sql, "--key", server, "--out", result).failure())
                .contains("same owner");
        assertThat(result).doesNotExist();
    }

    @Test
    void printsNothingOfAResultWhoseLastRowsAreAltered() throws IOException {
        gyre("query", table, "SELECT age FROM t", "--key", server, "--out", result)
                .result();
        byte[] altered = Files.readAllBytes(result);
        altered[altered.length - 40] ^= 1;
        Files.write(result, altered);
        assertThat(gyre("decrypt", result, "--key", client).failure()).contains("result.gyre", "checksum");
    }

    @Test
    void printsNothingOfADamagedOrNewerFile() throws IOException {
        byte[] whole = Files.readAllBytes(table);
        Files.write(table, Arrays.copyOf(whole, whole.length - 1));
        assertThat(gyre("decrypt", table, "--key", client).failure()).contains("people.gyre", "cut short");

        byte[] altered = whole.clone();
        altered[whole.length / 2] ^= 1;
        Files.write(table, altered);
        assertThat(gyre("decrypt", table, "--key", client).failure()).contains("checksum");
        assertThat(gyre("inspect", table).failure()).contains("checksum");

        byte[] newer = whole.clone();
        newer[10] = 99;
        Files.write(table, newer);
        assertThat(gyre("decrypt", table, "--key", client).failure()).contains("version 99", "upgrade");
    }
}
