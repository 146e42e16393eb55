package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.TestKeys;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An owner who already has a key and a table comes to want squashed results. */
class SquashCommandTest extends CommandTest {
    private Path client;
    private Path table;

    @BeforeEach
    void encrypt() throws IOException {
        client = folder.resolve("client.key");
        table = folder.resolve("ages.gyre");
        TestKeys.real().save(client);
        gyre("encrypt", file("ages.csv", "age\n9\n4\n"), "--key", client, "--out", table)
                .result();
    }

    @Test
    void aSecondServerKeyReplacesNothingAndKeepsTheProfile() throws IOException {
        Path server = file("server.key", "in use");
        assertThat(gyre("keygen", "--squash", "--from", client, "--out", folder).failure())
                .contains("already exists");
        assertThat(server).hasContent("in use");

        Path other = folder.resolve("other");
        assertThat(gyre("keygen", "--from", table, "--out", other).failure()).contains("a client key");
        assertThat(gyre("keygen", "--from", client, "--profile", "latency", "--out", other)
                        .status())
                .isEqualTo(2);
        assertThat(other).doesNotExist();
    }

    @Test
    @Tag("full")
    void aNewServerKeySquashesAnswersAboutTheOldTable() {
        Path server = folder.resolve("new/server.key");
        gyre("keygen", "--squash", "--from", client, "--out", server.getParent())
                .result();
        assertThat(server.resolveSibling("client.key")).doesNotExist();
        assertThat(gyre("inspect", server).result()).containsPattern("features .*squashing");

        Path result = folder.resolve("result.gyre");
        gyre("query", table, "SELECT MAX(age) AS oldest FROM t", "--squash", "--key", server, "--out", result)
                .result();
        assertThat(gyre("inspect", result).result()).containsPattern("squashed +modulo 2\\^128");
        assertThat(gyre("decrypt", result, "--key", client).result()).isEqualTo("oldest\n9\n");
    }

    @Test
    void anOrdinaryServerKeySaysHowToMakeOneThatSquashes() throws IOException {
        Path server = folder.resolve("server.key");
        TestKeys.real().serverKey().save(server);
        assertThat(gyre("query", table, "SELECT age FROM t", "--squash", "--key", server, "--out", folder.resolve("r"))
                        .failure())
                .contains("gyre keygen --squash --from client.key");
        assertThat(gyre("inspect", server).result()).containsPattern("features +scan\\R");
    }
}
