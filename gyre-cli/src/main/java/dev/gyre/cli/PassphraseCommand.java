package dev.gyre.cli;

import dev.gyre.Passphrases;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "passphrase", description = "Set, change or remove the passphrase of a client key or a share.")
@SuppressWarnings("NullAway.Init")
final class PassphraseCommand extends Subcommand {
    @Parameters(
            paramLabel = "client.key",
            description = "The key. Without a terminal, set GYRE_PASSPHRASE and GYRE_NEW_PASSPHRASE.")
    Path keyFile;

    @Option(names = "--remove", description = "Leave the key without a passphrase.")
    boolean remove;

    @Override
    void run(Terminal terminal) throws IOException {
        PassphraseSource source = terminal.passphrases();
        Passphrases.change(keyFile, source.of(keyFile), () -> {
            char[] next = remove ? new char[0] : source.choose(PassphraseSource.NEW_VARIABLE);
            remove = next.length == 0;
            return next;
        });
        terminal.say(
                keyFile + (remove ? " now has no passphrase." : " has its new passphrase. Older copies keep theirs."));
    }
}
