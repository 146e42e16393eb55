package dev.gyre.cli;

import dev.gyre.server.api.NewToken;
import dev.gyre.server.api.TokenInfo;
import dev.gyre.server.client.RemoteStore;
import dev.gyre.server.client.ServerConnection;
import dev.gyre.server.store.TokenFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "token",
        description = "Make, list and revoke a server's tokens.",
        customSynopsis = {
            "gyre token --data=DIR NAME [--table=TABLE]",
            "       gyre token --server=URL --table=TABLE",
            "       gyre token (--data=DIR [NAME] | --server=URL) (--list | --revoke=ID)"
        })
@SuppressWarnings("NullAway.Init")
final class TokenCommand extends Subcommand {
    @Spec
    CommandSpec command;

    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The owner, who is made by their first token.")
    @Nullable
    String owner;

    @Option(names = "--data", paramLabel = "DIR", description = "The server's folder, for its operator.")
    @Nullable
    Path data;

    @ArgGroup(exclusive = false)
    @Nullable
    ServerFlags server;

    @Option(
            names = "--table",
            paramLabel = "TABLE",
            description = "Make a contributor's token, which may only add files to this table.")
    @Nullable
    String table;

    @Option(names = "--list", description = "List tokens by their ids.")
    boolean list;

    @Option(names = "--revoke", paramLabel = "ID", description = "Revoke the token with this id, at once.")
    @Nullable
    String revoked;

    @Override
    void run(Terminal terminal) throws IOException {
        if (Stream.of(table != null, list, revoked != null)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw misuse("Give only one of --table, --list and --revoke");
        } else if (data != null && server == null) {
            asOperator(data, terminal);
        } else if (data == null && server != null && owner == null) {
            try (ServerConnection connection = server.connect(main)) {
                asOwner(new RemoteStore(connection), terminal);
            }
        } else {
            throw misuse("Give either --data, or --server with no NAME");
        }
    }

    private void asOperator(Path folder, Terminal terminal) throws IOException {
        String name = owner == null ? null : TokenFolder.owner(owner);
        if (!list && revoked == null) {
            if (name == null) {
                throw misuse("Missing NAME, the owner of the new token");
            }
            show(new TokenFolder(folder).issue(name, table), terminal);
        } else if (!Files.isDirectory(folder)) {
            throw new NoSuchFileException(folder.toString());
        } else if (revoked != null) {
            new TokenFolder(folder).revoke(revoked, name);
        } else {
            show(new TokenFolder(folder).list(name), terminal);
        }
    }

    private void asOwner(RemoteStore store, Terminal terminal) throws IOException {
        if (table != null) {
            show(store.inviteContributor(table), terminal);
        } else if (revoked != null) {
            store.revoke(revoked);
        } else if (list) {
            show(store.tokens(), terminal);
        } else {
            throw misuse("With --server, give --table, --list or --revoke. An owner's token is made with --data");
        }
    }

    private static void show(NewToken token, Terminal terminal) throws IOException {
        terminal.print(List.of(token.token()));
        terminal.say("The token's id is " + token.id() + ". The token cannot be shown again.");
    }

    private static void show(List<TokenInfo> tokens, Terminal terminal) throws IOException {
        AlignedTable.show(
                AlignedTable.rows(
                        List.of("id", "owner", "table", "created"),
                        tokens.stream()
                                .map(token -> List.<Object>of(
                                        token.id(),
                                        token.owner(),
                                        Objects.requireNonNullElse(token.table(), ""),
                                        token.created()))),
                false,
                terminal);
    }

    private ParameterException misuse(String problem) {
        return new ParameterException(command.commandLine(), problem);
    }
}
