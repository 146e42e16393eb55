package dev.gyre.cli;

import dev.gyre.container.FileKind;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.table.Outputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "prepare",
        description = "Plan a query and encrypt its constants, so that the server does not see what is asked.",
        customSynopsis = "gyre prepare [OPTIONS] DATA.gyre... SQL --key=client.key --out=Q.gyre")
@SuppressWarnings("NullAway.Init")
final class PrepareCommand extends Subcommand {
    @Mixin
    QueryArguments arguments;

    @Option(names = "--key", required = true, paramLabel = "client.key", description = "The owner's client key.")
    Path keyFile;

    @Option(names = "--out", required = true, paramLabel = "Q.gyre", description = "The prepared query to write.")
    Path out;

    @Option(
            names = "--max-rows",
            paramLabel = "K",
            description = "Make the result small, with room for any K rows. If more pass, decryption says how many.")
    @Nullable
    Integer maxRows;

    @Mixin
    MethodFlag method;

    @Mixin
    RevealFlag reveal;

    @Override
    void run(Terminal terminal) throws IOException {
        QueryOptions options = reveal.addTo(arguments.withTables(method.options(terminal)));
        List<Path> files = arguments.files();
        Outputs.requireReplaceable(out, FileKind.PREPARED, List.of(keyFile));
        List<String> visible = Tables.prepare(
                files,
                arguments.sql(),
                terminal.clientKey(keyFile),
                out,
                maxRows == null ? options : options.withMaxRows(maxRows));
        terminal.say("Wrote " + out + " (" + Format.bytes(Files.size(out))
                + "), for `gyre query --prepared`. The server will read:");
        terminal.print(visible);
    }
}
