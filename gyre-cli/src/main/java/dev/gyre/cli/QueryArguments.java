package dev.gyre.cli;

import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.csv.QueryInputs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** One or more files, and then a query. */
@SuppressWarnings("NullAway.Init")
final class QueryArguments {
    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Parameters(
            arity = "1..*",
            paramLabel = "DATA... SQL",
            hideParamSyntax = true,
            description = "The table, then a SELECT in quotes. FROM takes a file's base name, or t.")
    List<String> words;

    @Option(
            names = "--table",
            paramLabel = "NAME=FILE",
            description = "A further table for FROM. Repeat it for more tables, or for more files of one.")
    List<String> further = new ArrayList<>();

    private boolean hasSql = true;

    /** The options, with the further tables. */
    QueryOptions withTables(QueryOptions options) {
        for (String flag : further) {
            int equals = flag.indexOf('=');
            if (equals < 1 || equals == flag.length() - 1) {
                throw new ParameterException(
                        command.commandLine(), "--table takes NAME=FILE, as in orders=orders.gyre, not " + flag);
            }
            options = options.withTable(flag.substring(0, equals), List.of(Path.of(flag.substring(equals + 1))));
        }
        return options;
    }

    /** The tables, if each is one CSV file. */
    QueryInputs csvFiles(CsvOptions options) throws IOException {
        Map<String, Path> files = new LinkedHashMap<>();
        withTables(QueryOptions.defaults()).tables().forEach((name, paths) -> {
            if (paths.size() > 1) {
                throw new ParameterException(
                        command.commandLine(), "--table names " + name + " twice, and a table is one CSV file");
            }
            files.put(name, paths.getFirst());
        });
        return QueryInputs.open(onlyFile(), files, options, sql());
    }

    /** Says that the query is in a prepared file, so that all the words are the table's files. */
    void withoutSql() {
        if (isSql(sql())) {
            throw new ParameterException(command.commandLine(), "Give SQL or --prepared, not both");
        }
        hasSql = false;
    }

    List<Path> files() {
        return names().stream().map(Path::of).toList();
    }

    /** The files as they were typed, which for Spark may be URLs. */
    List<String> names() {
        if (!hasSql) {
            return words;
        }
        // Counted here, since picocli would want the first two side by side, with no flag between.
        if (words.size() < 2) {
            throw misuse("Missing " + (isSql(sql()) ? "DATA" : "SQL"));
        }
        List<String> files = words.subList(0, words.size() - 1);
        if (files.stream().anyMatch(QueryArguments::isSql)) {
            throw misuse("The SQL must come last, as one argument");
        }
        return files;
    }

    Path onlyFile() {
        if (files().size() > 1) {
            throw misuse("Too many arguments");
        }
        return input(names().getFirst());
    }

    /** The file of rows that has this name, where {@code -} is standard input. */
    static Path input(String name) {
        return Path.of(name.equals("-") ? "/dev/stdin" : name);
    }

    String sql() {
        return words.getLast();
    }

    private static boolean isSql(String word) {
        return word.matches("(?is)\\s*(select|with)(\\s.*)?") && !new File(word).exists();
    }

    private ParameterException misuse(String problem) {
        return new ParameterException(
                command.commandLine(), problem + ": give the table's file, then the query in double quotes");
    }
}
