package dev.gyre.cli;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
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

    List<Path> files() {
        return names().stream().map(Path::of).toList();
    }

    /** The files as they were typed, which for Spark may be URLs. */
    List<String> names() {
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
        return files().getFirst();
    }

    String sql() {
        return words.getLast();
    }

    private static boolean isSql(String word) {
        return word.matches("(?is)\\s*select(\\s.*)?") && !new File(word).exists();
    }

    private ParameterException misuse(String problem) {
        return new ParameterException(
                command.commandLine(), problem + ": give the table's file, then the query in double quotes");
    }
}
