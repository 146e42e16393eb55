package dev.gyre.cli;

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
            description = "The table's files, then a SELECT. FROM takes a file's base name, or t.")
    List<String> words;

    List<Path> files() {
        // Counted here, since picocli would want the first two side by side, with no flag between.
        if (words.size() < 2) {
            throw new ParameterException(
                    command.commandLine(), "Missing SQL: give the table's file, then a query in quotes");
        }
        return words.subList(0, words.size() - 1).stream().map(Path::of).toList();
    }

    String sql() {
        return words.getLast();
    }
}
