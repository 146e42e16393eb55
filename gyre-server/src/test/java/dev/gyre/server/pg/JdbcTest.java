package dev.gyre.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.gyre.server.http.TestServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcTest extends ProxyFixture {
    private static final String ALL =
            "[[Ann, 34, 1200.50, 2020-01-31, true], [O'Neil, 51, -0.07, 2021-06-01, false], [Zoë, null, 10000.00, null, true], [Bob, 29, null, 2019-12-24, null]]";

    private static String state(org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
        return catchThrowableOfType(SQLException.class, call).getSQLState();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "preferQueryMode=simple",
                "binaryTransfer=false",
                "prepareThreshold=-1&binaryTransferEnable=BOOL,NUMERIC,DATE,TEXT"
            })
    void givesEveryTypeInEveryMode(String options) throws SQLException {
        try (Connection connection = connect(proxy, options);
                PreparedStatement query = connection.prepareStatement("SELECT * FROM public.people")) {
            assertThat(rows(query.executeQuery())).isEqualTo(ALL);
            assertThat(IntStream.rangeClosed(1, 5).boxed())
                    .map(query.executeQuery().getMetaData()::getColumnTypeName)
                    .containsExactly("text", "int8", "numeric", "date", "bool");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"binaryTransfer=false", "prepareThreshold=1"})
    void bindsParametersAsValues(String options) throws SQLException {
        try (Connection connection = connect(proxy, options);
                PreparedStatement query = connection.prepareStatement(
                        "SELECT name, age FROM people WHERE (name = ? OR age < ?) AND balance > ? AND joined >= ? AND member = ? LIMIT ?")) {
            query.setString(1, "O'Neil");
            query.setInt(2, 0);
            query.setBigDecimal(3, new BigDecimal("-0.08"));
            query.setDate(4, java.sql.Date.valueOf("2021-06-01"));
            query.setBoolean(5, false);
            query.setLong(6, 5);
            assertThat(rows(query.executeQuery())).isEqualTo("[[O'Neil, 51]]");
            query.setString(1, "x' OR 'a' = 'a");
            assertThat(rows(query.executeQuery())).isEqualTo("[]");
            PreparedStatement ordered = connection.prepareStatement("SELECT age FROM people ORDER BY ?");
            ordered.setInt(1, 1);
            assertThat(state(ordered::executeQuery))
                    .as("a value is no position")
                    .isEqualTo("42703");
            query.setNull(1, Types.VARCHAR);
            query.setDouble(2, 34.5);
            query.setObject(4, LocalDate.of(2020, 1, 31));
            query.setBoolean(5, true);
            assertThat(rows(query.executeQuery())).isEqualTo("[[Ann, 34]]");
        }
    }

    @Test
    void describesAStatementWithoutRunningItAndPagesThroughARunOnce() throws SQLException {
        try (Connection connection = connect(proxy, "");
                PreparedStatement query = connection.prepareStatement("SELECT * FROM people WHERE name <> ?")) {
            long before = server.submitted();
            assertThat(query.getMetaData().getColumnName(3)).isEqualTo("balance");
            connection.setAutoCommit(false);
            connection.setReadOnly(true);
            query.setFetchSize(1);
            query.setString(1, "nobody");
            assertThat(rows(query.executeQuery())).isEqualTo(ALL);
            connection.rollback(connection.setSavepoint());
            connection.commit();
            assertThat(server.submitted()).isEqualTo(before + 1);
        }
    }

    @Test
    @Tag("full")
    void anIntegerIsNumericIfItsRangeExceeds64Bits() throws Exception {
        TestServer.Owner bob = server.owner("bob");
        bob.push("wide", "n,m\n18446744073709551614,20\n3,1\n");
        try (PgProxy own = proxy(bob);
                Connection connection = connect(own, "prepareThreshold=-1")) {
            assertThat(rows(connection.prepareStatement("SELECT n FROM wide").executeQuery()))
                    .isEqualTo("[[18446744073709551614], [3]]");
            ResultSet sums = connection
                    .prepareStatement("SELECT SUM(n), MAX(n) AS m, SUM(m + 1) AS n, COUNT(*) FROM wide")
                    .executeQuery();
            assertThat(IntStream.rangeClosed(1, 4).boxed())
                    .map(sums.getMetaData()::getColumnTypeName)
                    .containsExactly("numeric", "numeric", "int8", "int8");
            assertThat(rows(sums)).isEqualTo("[[18446744073709551617, 18446744073709551614, 23, 2]]");
            for (String narrow : List.of(
                    "SELECT COUNT(*) FROM wide a JOIN wide b ON a.m < b.m",
                    "SELECT ROW_NUMBER() OVER (ORDER BY m) FROM wide",
                    "SELECT SUM(m) OVER (ORDER BY m) FROM wide",
                    "SELECT MAX(c) FROM (SELECT COUNT(*) AS c FROM wide GROUP BY m) g",
                    "SELECT (SELECT MAX(m) FROM wide) FROM wide",
                    "SELECT m FROM wide UNION SELECT 5",
                    "SELECT COUNT(DISTINCT m) FROM wide")) {
                assertThat(connection.prepareStatement(narrow).getMetaData().getColumnTypeName(1))
                        .as(narrow)
                        .isEqualTo("int8");
            }
            // As in PostgreSQL, a sum of counts is a decimal.
            String total = "SELECT SUM(c) FROM (SELECT COUNT(*) AS c FROM wide GROUP BY m) g";
            assertThat(connection.prepareStatement(total).getMetaData().getColumnTypeName(1))
                    .isEqualTo("numeric");
            PreparedStatement product = connection.prepareStatement("SELECT MIN(m) * ? FROM wide");
            product.setLong(1, Long.MAX_VALUE);
            assertThat(rows(product.executeQuery())).isEqualTo("[[" + Long.MAX_VALUE + "]]");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"binaryTransfer=false", "prepareThreshold=-1"})
    @Tag("full")
    void givesAndTakesTimes(String options) throws Exception {
        TestServer.Owner own = server.owner("clock" + options.length());
        own.push("visits", "came,went,noted\n1999-12-31 23:59:58.5,2000-01-02 00:00:00,2024-03-01T12:00:00Z\n");
        LocalDateTime came = LocalDateTime.parse("1999-12-31T23:59:58.5");
        OffsetDateTime noted = OffsetDateTime.parse("2024-03-01T12:00:00Z");
        try (PgProxy times = proxy(own);
                Connection connection = connect(times, options);
                PreparedStatement query = connection.prepareStatement(
                        "SELECT came, noted, went - came FROM visits WHERE came = ? AND noted = ?")) {
            query.setObject(1, came);
            query.setObject(2, noted.withOffsetSameInstant(ZoneOffset.ofHours(2)));
            ResultSet row = query.executeQuery();
            assertThat(row.next()).isTrue();
            assertThat(row.getObject(1, LocalDateTime.class)).isEqualTo(came);
            assertThat(row.getObject(2, OffsetDateTime.class)).isEqualTo(noted);
            assertThat(row.getObject(3)).isEqualTo(new org.postgresql.util.PGInterval(0, 0, 1, 0, 0, 1.5));
        }
    }

    @Test
    void hasMetadata() throws SQLException {
        try (Connection connection = connect(proxy, "")) {
            DatabaseMetaData meta = connection.getMetaData();
            assertThat(rows(
                            meta.getTables(null, null, "%", new String[] {"TABLE"}),
                            "TABLE_SCHEM",
                            "TABLE_NAME",
                            "TABLE_TYPE"))
                    .isEqualTo("[[public, people, TABLE]]");
            assertThat(rows(
                            meta.getColumns(null, "public", "people", "%"),
                            "COLUMN_NAME",
                            "TYPE_NAME",
                            "ORDINAL_POSITION",
                            "IS_NULLABLE"))
                    .isEqualTo(
                            "[[name, text, 1, YES], [age, int8, 2, YES], [balance, numeric, 3, YES], [joined, date, 4, YES], [member, bool, 5, YES]]");
            assertThat(rows(meta.getColumns(null, null, "people", "bal%"), "DECIMAL_DIGITS", "ORDINAL_POSITION"))
                    .isEqualTo("[[2, 3]]");
            assertThat(rows(meta.getSchemas(), "TABLE_SCHEM")).contains("public");
            assertThat(rows(meta.getCatalogs())).isEqualTo("[[gyre]]");
            assertThat(rows(meta.getTypeInfo(), "TYPE_NAME")).contains("numeric");
            for (ResultSet none : List.of(
                    meta.getPrimaryKeys(null, null, "people"),
                    meta.getImportedKeys(null, null, "people"),
                    meta.getExportedKeys(null, null, "people"),
                    meta.getIndexInfo(null, null, "people", false, true),
                    meta.getProcedures(null, null, "%"),
                    meta.getFunctions(null, null, "%"),
                    meta.getUDTs(null, null, "%", null),
                    meta.getBestRowIdentifier(null, null, "people", 0, true),
                    meta.getFunctionColumns(null, null, "%", "%"))) {
                assertThat(rows(none)).isEqualTo("[]");
            }
            assertThat(rows(meta.getTablePrivileges(null, null, "people"), "TABLE_NAME"))
                    .contains("people");
            assertThat(meta.getMaxTableNameLength()).isPositive();
            assertThat(connection.getSchema() + connection.getTransactionIsolation() + connection.isValid(5))
                    .isEqualTo("public2true");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT 1, 'a;b', 7 / 2, -1.50 * 2, NULL IS NULL                                     | [[1, a;b, 3, -3.00, true]]
            SELECT 'a_b' LIKE 'a/_%' ESCAPE '/', 'axb' LIKE 'a/_%' ESCAPE '/'                   | [[true, false]]
            SHOW transaction_read_only                                                          | [[on]]
            SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'      | [[people]]
            SELECT data_type, count(*) FROM information_schema.columns GROUP BY 1 ORDER BY 1 DESC LIMIT 1 | [[text, 1]]
            SELECT attname FROM pg_attribute WHERE attrelid = 'people'::regclass AND attnum NOT IN (1, 2, 3) | [[joined], [member]]
            SELECT c.relname, d.description, c.later FROM pg_class c LEFT JOIN pg_description d ON d.objoid = c.oid | [[people, null, null]]
            WITH n AS (SELECT nspname FROM pg_namespace) SELECT max(nspname) FROM n             | [[public]]
            """)
    void answersTheCatalogItself(String sql, String rows) throws SQLException {
        try (Connection connection = connect(proxy, "")) {
            assertThat(rows(connection.createStatement().executeQuery(sql))).isEqualTo(rows);
        }
    }

    @Test
    @Tag("full")
    void aTableNamedLikeASystemTableIsNotTakenForAnEmptyOne() throws Exception {
        TestServer.Owner gas = server.owner("gas");
        gas.push("pg_meters", "n\n7\n");
        try (PgProxy own = proxy(gas);
                Connection connection = connect(own, "");
                Statement statement = connection.createStatement()) {
            assertThat(state(() -> statement.executeQuery("SELECT COUNT(*) FROM pg_meters")))
                    .isEqualTo("42702");
            assertThat(rows(statement.executeQuery("SELECT n FROM public.pg_meters")))
                    .isEqualTo("[[7]]");
        }
    }

    @Test
    void givesSqlStatesAndGoesOn() throws SQLException {
        try (Connection connection = connect(proxy, "");
                Statement statement = connection.createStatement()) {
            Map.of(
                            "SELECT nme FROM people",
                            "42703",
                            "SELECT 1 FROM nobody",
                            "42P01",
                            "SELECT age FROM people WHERE",
                            "42601",
                            "DELETE FROM people",
                            "25006",
                            "SELECT name, SUM(age) FROM people",
                            "42803",
                            "SELECT 1 / 0",
                            "22012",
                            "SHOW nothing",
                            "42704",
                            "COPY people TO STDOUT",
                            "0A000")
                    .forEach((sql, state) -> assertThat(state(() -> statement.execute(sql)))
                            .as(sql)
                            .isEqualTo(state));
            assertThatThrownBy(() -> statement.execute("  SELECT age,\n nme FROM people"))
                    .hasMessageContaining("Position: 16");
            statement.execute("SET application_name = 'a b'");
            assertThat(rows(statement.executeQuery("SHOW application_name"))).isEqualTo("[[a b]]");
        }
        assertThat(state(() -> connect(proxy, "password=wrong").close())).isEqualTo("28P01");
    }

    @Test
    void cancelsOnTheServerToo() throws Exception {
        try (Connection connection = connect(proxy, "");
                Statement statement = connection.createStatement()) {
            server.gate.acquire();
            server.started.drainPermits();
            CompletableFuture<String> state =
                    CompletableFuture.supplyAsync(() -> state(() -> statement.execute("SELECT SUM(age) FROM people")));
            server.started.acquire();
            statement.cancel();
            assertThat(state.join()).isEqualTo("57014");
            while (server.gate.hasQueuedThreads()) {
                Thread.sleep(10);
            }
            server.gate.release();
            assertThat(rows(statement.executeQuery("SELECT SUM(age) FROM people")))
                    .isEqualTo("[[114]]");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"simple", "extended"})
    void theServerSeesTheSameWhetherOrNotAResultDecrypts(String mode) throws Exception {
        String batch = "SELECT age FROM people LIMIT 1; SELECT SUM(age) FROM people";
        List<List<String>> seen = new ArrayList<>();
        try (Connection connection = connect(proxy, "preferQueryMode=" + mode);
                Statement statement = connection.createStatement()) {
            statement.execute(batch);
            for (boolean spoiled : List.of(false, true)) {
                server.spoilResults = spoiled;
                int from = settledLog().size();
                if (spoiled) {
                    assertThat(state(() -> statement.execute(batch))).isEqualTo("XX001");
                } else {
                    statement.execute(batch);
                }
                // How often a client asks for progress depends on the clock alone.
                seen.add(settledLog().stream()
                        .skip(from)
                        .filter(line -> line.contains("/v1/") && !line.startsWith("GET /v1/queries/{id} "))
                        .map(line -> line.replaceAll(" ms=.*", ""))
                        .sorted()
                        .toList());
            }
        } finally {
            server.spoilResults = false;
        }
        assertThat(seen.getFirst()).hasSize(8).isEqualTo(seen.getLast());
    }

    /** A request is logged just after its answer, and each query's last is its deletion. */
    private List<String> settledLog() throws InterruptedException {
        while (true) {
            List<String> log = List.copyOf(server.log);
            if (log.stream()
                            .filter(line -> line.startsWith("DELETE /v1/queries"))
                            .count()
                    == server.submitted()) {
                return log;
            }
            Thread.sleep(10);
        }
    }

    /** Nothing is bound. */
    @Test
    void takesOnlyALoopbackAddress() {
        assertThatThrownBy(() -> PgProxy.requireLoopback(new InetSocketAddress(0)))
                .hasMessageContaining("only on a loopback address");
    }

    @Test
    void refusesAnOverlongMessageAtOnce() throws IOException {
        try (Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), proxy.url().getPort())) {
            socket.getOutputStream().write("GET ".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("FATAL", "08P01");
        }
    }
}
