package dev.gyre.cli;

import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** The flag of every command that plans a query. */
final class MethodFlag {
    @Option(
            names = "--method",
            paramLabel = "auto|scan|bootstrap",
            description = "How to compute. The default, auto, takes the cheaper way, or both in one query.")
    QueryMethod method = QueryMethod.AUTO;

    QueryOptions options(Terminal terminal) {
        return QueryOptions.defaults()
                .withMethod(method)
                .withNotes(note -> terminal.say(note.remedies().stream()
                        .map(remedy -> "; " + Failures.word(remedy))
                        .collect(Collectors.joining("", "Note: " + note.text(), "."))));
    }
}
