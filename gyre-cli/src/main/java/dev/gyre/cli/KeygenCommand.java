package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.DealtKeys;
import dev.gyre.ServerKey;
import dev.gyre.container.SecretFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "keygen",
        description = "Make a secret client key, a server key and a public key. Never overwrites a key.")
@SuppressWarnings("NullAway.Init")
final class KeygenCommand extends Subcommand {
    @Option(names = "--out", required = true, paramLabel = "DIR", description = "The folder for the keys.")
    Path folder;

    @Option(
            names = "--profile",
            paramLabel = "throughput|latency",
            description = "Tune for many rows (the default), or for few rows on a GPU.")
    ClientKey.@Nullable Profile profile;

    @Option(names = "--no-compression", description = "Save 13 MB of the server key, for results 2,000 times as large.")
    boolean noCompression;

    @Option(names = "--squash", description = "Let the server key run 'query --squash'. Adds 271 MB.")
    boolean squash;

    @Option(
            names = "--from",
            paramLabel = "client.key",
            description = "Make the other keys for this client key, and so for all that is encrypted under it.")
    @Nullable
    Path existing;

    @Option(
            names = "--shares",
            paramLabel = "T/N",
            description = "Write N shares, from 2 to 7, in place of a client key. Any T of them decrypt a result.")
    @Nullable
    String shares;

    @Option(
            names = "--passphrase",
            description = "Ask for a passphrase, or take GYRE_PASSPHRASE. On a terminal this is the default.")
    boolean passphrase;

    @Spec
    CommandSpec spec;

    @Override
    void run(Terminal terminal) throws IOException {
        if (existing != null && profile != null) {
            throw new ParameterException(
                    spec.commandLine(), "--profile cannot go with --from: a key keeps its profile");
        }
        KeyFolder keys = new KeyFolder(folder, terminal);
        PassphraseSource source = terminal.passphrases();
        // Shares go to different people, who each choose their own later.
        Supplier<char[]> chosen =
                passphrase || (shares == null && source.attended().getAsBoolean())
                        ? () -> source.choose(PassphraseSource.VARIABLE)
                        : SecretFile.NO_PASSPHRASE;
        if (shares != null) {
            deal(shares, keys, chosen);
        } else if (existing != null) {
            keys.addTo(terminal.clientKey(existing), existing, features());
        } else {
            keys.create(profile == null ? ClientKey.generate() : ClientKey.generate(profile), features(), chosen);
        }
    }

    private void deal(String fraction, KeyFolder keys, Supplier<char[]> chosen) throws IOException {
        if (existing != null) {
            throw new ParameterException(
                    spec.commandLine(), "--shares cannot go with --from: its holder would still have the whole key");
        }
        if (!fraction.matches("[1-7]/[2-7]") || fraction.charAt(0) > fraction.charAt(2)) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--shares takes T/N, such as 2/3, for N from 2 to 7 and T from 1 to N, not '" + fraction + "'");
        }
        keys.deal(
                () -> DealtKeys.generate(
                        fraction.charAt(0) - '0',
                        fraction.charAt(2) - '0',
                        profile == null ? ClientKey.Profile.THROUGHPUT : profile),
                chosen);
    }

    /** The command line that gives an owner a new server key, with the named feature if there is one. */
    static String lineFor(@Nullable String feature) {
        return "gyre keygen " + (ServerKey.Feature.SQUASHING.name().equals(feature) ? "--squash " : "")
                + "--from client.key --out DIR";
    }

    private ServerKey.Feature[] features() {
        Set<ServerKey.Feature> features = EnumSet.noneOf(ServerKey.Feature.class);
        if (!noCompression) {
            features.add(ServerKey.Feature.COMPRESSION);
        }
        if (squash) {
            features.add(ServerKey.Feature.SQUASHING);
        }
        return features.toArray(ServerKey.Feature[]::new);
    }
}
