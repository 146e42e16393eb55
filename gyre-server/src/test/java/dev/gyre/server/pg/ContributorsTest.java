package dev.gyre.server.pg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.server.api.TableOutline;
import dev.gyre.server.client.RemoteStore;
import dev.gyre.server.http.ListenAddress;
import dev.gyre.server.http.TestServer;
import dev.gyre.server.store.ServiceLimits;
import dev.gyre.sql.QueryOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The proxy on a table that contributors add to. */
@Tag("full")
class ContributorsTest extends ProxyFixture {
    private static final String SCHEMA = "site=uint2 not null clear\nn=uint3 not null";

    private TestServer.Owner survey(TestServer server) throws IOException {
        TestServer.Owner survey = server.owner("survey", TestKeys.toy());
        RemoteStore contributor = new RemoteStore(
                server.connect(survey.store.inviteContributor("pay").token()));
        for (String rows : List.of("site,n\n1,3\n1,4\n", "site,n\n2,5\n")) {
            contributor.pushTable(
                    "pay",
                    RemoteStore.Placing.ADD,
                    TestServer.encrypt(folder, survey.key.publicKey(), rows, SCHEMA),
                    Progress.NONE);
        }
        return survey;
    }

    private static String ask(PgProxy proxy, String sql, Object... values) throws SQLException {
        try (Connection connection = connect(proxy, "");
                PreparedStatement query = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                query.setObject(i + 1, values[i]);
            }
            return rows(query.executeQuery());
        }
    }

    @Test
    void aConstantReachesTheServerOnlyFromAPlainProxy() throws Exception {
        TestServer.Owner survey = survey(server);
        try (PgProxy hiding = proxy(survey);
                PgProxy plain = new PgProxy(
                        ListenAddress.loopback().address(), survey.holder.plain(), PASSWORD, Throwable::toString)) {
            assertThat(ask(hiding, "SELECT site, SUM(n) FROM pay GROUP BY 1 ORDER BY 1 LIMIT ?", 5))
                    .isEqualTo("[[1, 7], [2, 5]]");
            assertThatThrownBy(() -> ask(hiding, "SELECT COUNT(*) FROM pay WHERE n > ?", 3))
                    .hasMessageContaining("reads the query's constants");
            long sent = server.submitted();
            assertThatThrownBy(() -> ask(hiding, "SELECT SUM(n) FROM pay WHERE site = ?", 1))
                    .hasMessageContaining("the clear column site");
            assertThat(server.submitted()).isEqualTo(sent);
            assertThat(ask(plain, "SELECT COUNT(*) FROM pay WHERE site = ? AND n > ?", 1, 3))
                    .isEqualTo("[[1]]");
        }
    }

    @Test
    void aServerThatMayRevealRowsTakesHiddenConstants(@TempDir Path other) throws Exception {
        try (TestServer revealing = new TestServer(
                other,
                ServiceLimits.DEFAULTS,
                ListenAddress.loopback(),
                QueryOptions.defaults().withRevealRows(true))) {
            TestServer.Owner survey = survey(revealing);
            String sql = "SELECT site, COUNT(*) FROM pay WHERE n > 3 GROUP BY site ORDER BY site";
            assertThat(survey.holder.prepare(sql, List.of()).prepared()).isNotNull();
            assertThat(survey.sql(sql)).isEqualTo("[[1, 1], [2, 1]]");
        }
    }

    @Test
    void anOutlineHoldsNoneOfTheirRows() throws IOException {
        ByteArrayOutputStream outline = new ByteArrayOutputStream();
        TableOutline.write(TestServer.encrypt(folder, TestKeys.toy().publicKey(), "site,n\n1,3\n", SCHEMA), outline);
        assertThat(outline.size()).isLessThan(1_000);
        Path old = Path.of(
                System.getProperty("gyre.root"), "gyre-dist/src/test/resources/golden/0.1/tables/public-north.gyre");
        assertThatThrownBy(() -> TableOutline.write(old, outline)).hasMessageContaining("would hold their rows");
    }
}
