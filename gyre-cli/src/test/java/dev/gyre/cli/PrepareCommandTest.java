package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.TestKeys;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PrepareCommandTest extends CommandTest {
    @Test
    @Tag("full")
    void aLookupFromPreparingToTheAnswer() throws IOException {
        Path client = folder.resolve("client.key"), server = folder.resolve("server.key");
        Path table = folder.resolve("people.gyre"), query = folder.resolve("q.gyre"), result = folder.resolve("r.gyre");
        TestKeys.real().save(client);
        TestKeys.real().serverKey().save(server);
        gyre("encrypt", file("people.csv", "age,city\n9,Oslo\n4,Lyon\n7,Oslo\n"), "--key", client, "--out", table)
                .result();
        String sql = "SELECT age AS years FROM people WHERE city = 'Oslo'";

        String visible = gyre("prepare", table, sql, "--max-rows", 2, "--key", client, "--out", query)
                .result();
        assertThat(visible).contains("city = ?", "2 rows").doesNotContain("Oslo", "years");
        assertThat(gyre("inspect", query).result()).contains(visible);
        assertThat(gyre("explain", table, "--prepared", query).result()).contains("power sums");
        gyre("query", table, "--prepared", query, "--key", server, "--out", result)
                .result();
        assertThat(gyre("inspect", result).result()).contains("sealed").doesNotContain("Oslo", "years");
        assertThat(gyre("decrypt", result, "--key", client).result()).isEqualTo("years\n9\n7\n");

        gyre("prepare", table, sql, "--max-rows", 1, "--key", client, "--out", query)
                .result();
        gyre("query", table, "--prepared", query, "--key", server, "--out", result)
                .result();
        Outcome tooMany = gyre("decrypt", result, "--key", client);
        assertThat(tooMany.failure()).contains("2 rows pass");
        assertThat(tooMany.out()).isEmpty();

        assertThat(gyre("query", table, sql, "--prepared", query, "--key", server, "--out", result)
                        .status())
                .isEqualTo(2);
        assertThat(gyre("prepare", table, sql, "--key", client, "--out", table).failure())
                .isNotEmpty();
        gyre("encrypt", file("more.csv", "age,city\n5,Oslo\n"), "--append", "--key", client, "--out", table)
                .result();
        assertThat(gyre("query", table, "--prepared", query, "--key", server, "--out", result)
                        .failure())
                .contains("prepare it again");
    }
}
