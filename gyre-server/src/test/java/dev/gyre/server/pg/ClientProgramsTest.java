package dev.gyre.server.pg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real psql and pandas. The properties {@code gyre.psql} and {@code gyre.python} name other builds of them. */
class ClientProgramsTest extends ProxyFixture {
    private String psql(String... commands) throws IOException {
        List<String> line = new ArrayList<>(List.of(Psql.orSkip(), "-X"));
        Stream.of(commands).forEach(command -> line.addAll(List.of("-c", command)));
        return run(line.toArray(String[]::new)).replaceAll(" +", " ");
    }

    @Test
    void psqlQueriesAndDescribes() throws IOException {
        assertThat(psql(
                        "SELECT name, balance FROM people WHERE member ORDER BY 2; SELECT COUNT(*) AS n FROM people",
                        "\\d",
                        "\\dt+",
                        "\\d people",
                        "\\d+ people",
                        "\\l",
                        "\\dn",
                        "\\du",
                        "\\di",
                        "\\dv",
                        "\\df",
                        "\\dp",
                        "\\d nobody"))
                .contains(
                        " Ann | 1200.50\n Zoë | 10000.00\n(2 rows)",
                        " n \n---\n 4\n",
                        " public | people | table | gyre\n",
                        "Table \"public.people\"",
                        " balance | numeric(10,2) |",
                        " joined | date |",
                        " gyre | gyre | UTF8",
                        "Did not find any relation named \"nobody\"")
                .doesNotContain("ERROR");
        assertThat(psql("SELECT nme FROM people")).contains("did you mean name", "LINE 1: SELECT nme", "^");
    }

    @Test
    @Tag("full")
    void pandasReadsAndSqlAlchemyReflects() throws Exception {
        String python = System.getProperty("gyre.python", "/usr/bin/python3");
        assumeTrue(
                Files.isExecutable(Path.of(python))
                        && new ProcessBuilder(python, "-c", "import pandas, sqlalchemy, psycopg, psycopg2")
                                        .start()
                                        .waitFor()
                                == 0,
                python + " needs pandas, SQLAlchemy, psycopg and psycopg2");
        Path script = Path.of(getClass().getResource("clients.py").toURI());
        assertThat(run(python, "-W", "ignore", script.toString())).matches("(psycopg2? ok\n){2,}");
    }
}
