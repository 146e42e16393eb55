package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several parties encrypt with one owner's public key, under real keys. */
class ContributorsTest extends CommandTest {
    @TempDir
    static Path keys;

    private final Path publicKey = keys.resolve("public.key");
    private final Path client = keys.resolve("client.key");
    private Path schema = Path.of("");

    @BeforeAll
    static void makeKeys() {
        new CommandTest() {}.gyre("keygen", "--out", keys).result();
    }

    @BeforeEach
    void agreeOnASchema() throws IOException {
        schema = file("pay.schema", "pay = decimal(uint10,1)\nsite = text not null clear\n");
    }

    private Outcome encrypt(String name, String rows, Path key) throws IOException {
        return gyre(
                "encrypt", file(name + ".csv", rows), "--key", key, "--schema", schema, "--out", folder.resolve(name));
    }

    @Test
    void theirRowsReachTheKeyHolderOnlyIfTheOperatorSaysSo() throws IOException {
        encrypt("north", "site,pay\nOslo,12\nOslo,3\n", publicKey).result();
        encrypt("own", "site,pay\nOslo,3\n", client).result();
        Path result = folder.resolve("result");
        List<Object> query = List.of(
                "query",
                folder.resolve("own"),
                "SELECT COUNT(*) AS n FROM (SELECT pay FROM t INTERSECT SELECT pay FROM north) shared",
                "--table",
                "north=" + folder.resolve("north"),
                "--key",
                keys.resolve("server.key"),
                "--out",
                result);
        assertThat(gyre(query.toArray()).failure()).contains("rows of north", "--reveal rows");
        gyre(Stream.concat(query.stream(), Stream.of("--reveal", "rows")).toArray())
                .result();
        assertThat(gyre("decrypt", result, "--key", client).result()).isEqualTo("n\n1\n");
    }

    @Test
    void theirTablesAreQueriedAsOne() throws IOException {
        // Left to inference, these would have three different types.
        encrypt("north", "site,pay\nOslo,12\nOslo,3\n", publicKey).result();
        encrypt("south", "pay,site\n99.5,Lyon\n,Lyon\n", publicKey).result();
        encrypt("own", "site,pay\nOslo,0.1\n", client).result();
        Path result = folder.resolve("result");
        gyre(
                        "query",
                        folder.resolve("north"),
                        folder.resolve("south"),
                        folder.resolve("own"),
                        "SELECT site, COUNT(pay) AS n, SUM(pay) AS total FROM t GROUP BY site ORDER BY site",
                        "--key",
                        keys.resolve("server.key"),
                        "--out",
                        result)
                .result();
        assertThat(Files.size(result)).as("packed: less than one whole block").isLessThan(16_384);
        assertThat(gyre("decrypt", result, "--key", client).result())
                .isEqualTo("site,n,total\nLyon,1,99.5\nOslo,3,15.1\n");
        assertThat(gyre("decrypt", folder.resolve("south"), "--key", client).result())
                .isEqualTo("pay,site\n99.5,Lyon\n,Lyon\n");
    }

    @Test
    void whatAPublicKeyCannotDoIsRefused() throws IOException {
        Path table = folder.resolve("north");
        encrypt("north", "site,pay\nOslo,12\n", publicKey).result();
        Path csv = folder.resolve("north.csv");
        byte[] before = Files.readAllBytes(table);

        assertThat(gyre("encrypt", csv, "--key", publicKey, "--out", folder.resolve("south"))
                        .failure())
                .contains("needs a schema", "--schema");
        assertThat(gyre("encrypt", csv, "--key", publicKey, "--append", "--out", table)
                        .failure())
                .contains("is a public key", "a file of their own");
        assertThat(encrypt("south", "site,pay\nOslo,1.25\n", publicKey).failure())
                .contains("line 2", "pay");
        assertThat(gyre("decrypt", table, "--key", publicKey).failure()).contains("is a public key, not a client key");
        assertThat(gyre("query", table, "SELECT pay FROM t", "--key", publicKey, "--out", folder.resolve("result"))
                        .failure())
                .contains("is a public key, not a server key");
        assertThat(encrypt("south", "site,pay\nOslo,12\n", keys.resolve("server.key"))
                        .failure())
                .contains("not a client key or a public key");
        schema = file("text.schema", "site = text(4)\n");
        assertThat(encrypt("south", "site,pay\nOslo,12\n", publicKey).failure())
                .contains("column site is text", "client.key");
        assertThat(table).hasBinaryContent(before);
    }

    @Test
    void keygenWritesItAndCanMakeItAgain() throws IOException {
        assertThat(Files.size(publicKey)).isBetween(16_384L, 16_600L);
        assertThat(gyre("inspect", publicKey).result()).contains("is a public key", "can neither decrypt");
        assertThat(gyre("inspect", keys.resolve("server.key")).result()).containsIgnoringCase("compression");

        gyre("keygen", "--from", client, "--no-compression", "--out", folder).result();
        assertThat(gyre("inspect", folder.resolve("server.key")).result()).doesNotContainIgnoringCase("compression");
        encrypt("again", "site,pay\nOslo,7\n", folder.resolve("public.key")).result();
        assertThat(gyre("decrypt", folder.resolve("again"), "--key", client).result())
                .isEqualTo("pay,site\n7.0,Oslo\n");
    }
}
