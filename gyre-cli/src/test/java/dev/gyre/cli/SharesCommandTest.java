package dev.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.sql.Parts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SharesCommandTest extends CommandTest {
    @Test
    void badUsageMakesNoKey() throws IOException {
        Path keys = folder.resolve("keys");
        for (String shares : new String[] {"3/2", "2/8", "0/3", "1/1", "2", "two"}) {
            Outcome outcome = gyre("keygen", "--out", keys, "--shares", shares);
            assertThat(outcome.status()).isEqualTo(2);
            assertThat(outcome.err()).contains("such as 2/3");
        }
        assertThat(gyre("keygen", "--out", keys, "--shares", "2/3", "--from", "client.key")
                        .err())
                .contains("cannot go with --from");
        assertThat(keys).doesNotExist();
        assertThat(gyre("decrypt", "r.gyre").err()).contains("either --key");
        assertThat(gyre("decrypt", "r.gyre", "--key", "k", "--parts", "p").err())
                .contains("either --key");

        file("share-3.key", "a share");
        assertThat(gyre("keygen", "--out", folder).failure()).contains("share-3.key already exists");
        assertThat(gyre("keygen", "--out", folder, "--shares", "2/2").failure()).contains("share-3.key already exists");
    }

    /** Padded to a terminal's width, the rest of a comment or a text would look like a line of the query. */
    @Test
    void nothingIsShownAsAClauseThatIsNone() throws IOException {
        String sql =
                "SELECT k, SUM(x)\n\n\tFROM t WHERE k <> 'a\u001b[2J\u202e\r\n\t\u3164  b'/* LIMIT 1 */GROUP BY k --"
                        + " ".repeat(70) + "HAVING COUNT(*) >= 10";
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new Terminal(out, new PrintWriter(Writer.nullWriter()), 0, () -> true)
                .print(ShareCommand.describe(new Parts.SignedQuery(sql, List.of("a\nb.gyre"))));
        assertThat(out.toString(UTF_8)).isEqualTo("""
                The server has signed that it was given:
                    a\\u{a}b.gyre
                and that this result answers:
                    SELECT k, SUM(x) FROM t WHERE k <> 'a\\x1b[2J\\u{202e}\\x0d\\u{a}\\u{9}\\u{3164} \\u{20}b' GROUP BY k
                """);
    }

    @Test
    @Tag("full")
    void twoOfThreeDecryptUnderRealKeys() throws IOException {
        Path keys = folder.resolve("keys"), table = folder.resolve("t.gyre"), result = folder.resolve("r.gyre");
        Path server = keys.resolve("server.key"), first = keys.resolve("share-1.key");
        gyre("keygen", "--out", keys, "--shares", "2/3").result();
        assertThat(keys.toFile().list())
                .containsExactlyInAnyOrder("server.key", "public.key", "share-1.key", "share-2.key", "share-3.key");
        for (Path secret : new Path[] {server, first}) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
                    .isEqualTo("rw-------");
        }
        Path csv = file("t.csv", "x\n3\n9\n2\n"), schema = file("schema", "x = uint4 not null\n");
        gyre("encrypt", csv, "--key", keys.resolve("public.key"), "--schema", schema, "--out", table)
                .result();
        String sql = "SELECT SUM(x) AS total -- \u202e\nFROM t WHERE x > 2";
        gyre("query", table, sql, "--key", server, "--method", "scan", "--out", result)
                .result();

        Path one = folder.resolve("one.gyre"), three = folder.resolve("three.gyre");
        assertThat(gyre("share", result, "--key", first, "--out", one).result())
                .contains("t.gyre, of 3 rows", "    SELECT SUM(x) AS total FROM t WHERE x > 2\n");
        gyre("share", result, "--key", keys.resolve("share-3.key"), "--out", three)
                .result();
        assertThat(gyre("decrypt", result, "--parts", one + "," + three).result())
                .isEqualTo("total\n12\n");

        assertThat(gyre("decrypt", result, "--parts", one).failure()).contains("too few parts");
        assertThat(gyre("share", table, "--key", first, "--out", one).failure()).contains("is an encrypted table");
        for (Outcome refused : new Outcome[] {
            gyre("decrypt", result, "--key", first),
            gyre("encrypt", csv, "--key", first, "--out", folder.resolve("u.gyre")),
            gyre("keygen", "--from", first, "--out", folder.resolve("more"))
        }) {
            assertThat(refused.failure()).contains("share-1.key is a share of a key");
        }
        assertThat(gyre("inspect", result).result()).contains("squashed", "for any 2 of 3 parties");
        assertThat(gyre("inspect", first).result()).contains("1 of 3");
        assertThat(gyre("inspect", server).result()).contains("for the server alone");
        assertThat(gyre("inspect", one).result()).contains("a party's part");
    }
}
