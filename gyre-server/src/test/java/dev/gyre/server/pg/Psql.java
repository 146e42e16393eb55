package dev.gyre.server.pg;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** PostgreSQL's own client. The property {@code gyre.psql} names another build of it. */
public final class Psql {
    private Psql() {}

    /** The command. Without it the test is skipped, except in CI, where starting it then fails. */
    public static String orSkip() {
        String psql = System.getProperty("gyre.psql", "psql");
        assumeTrue(
                !System.getenv().getOrDefault("CI", "").isEmpty()
                        || Stream.of(System.getenv("PATH").split(File.pathSeparator))
                                .anyMatch(folder ->
                                        Files.isExecutable(Path.of(folder).resolve(psql))),
                "psql is not installed: install postgresql-client");
        return psql;
    }
}
