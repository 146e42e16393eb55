package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.internal.io.AtomicFile;
import dev.gyre.internal.io.IoConsumer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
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

    @Spec
    CommandSpec spec;

    /** One file of the set, and what to say of it. */
    private record KeyFile(Path path, boolean secret, IoConsumer<OutputStream> contents, String purpose) {}

    @Override
    void run(Terminal terminal) throws IOException {
        Path clientFile = folder.resolve("client.key");
        Path serverFile = folder.resolve("server.key");
        Path publicFile = folder.resolve("public.key");
        if (existing != null && profile != null) {
            throw new ParameterException(
                    spec.commandLine(), "--profile cannot go with --from: a key keeps its profile");
        }
        for (Path file : existing == null ? List.of(clientFile, serverFile, publicFile) : List.of(serverFile)) {
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                throw new GyreException(file + " already exists"
                        + (existing == null ? ", and all that is encrypted under it would be lost" : "")
                        + "; name another folder with --out");
            }
        }
        ClientKey client = clientKey();
        Files.createDirectories(folder);
        List<KeyFile> files = new ArrayList<>();
        files.add(new KeyFile(serverFile, false, client.serverKey(features())::save, "for the server"));
        if (!Files.exists(publicFile, LinkOption.NOFOLLOW_LINKS)) {
            files.add(new KeyFile(publicFile, false, client.publicKey()::save, "for others who encrypt for you"));
        }
        if (existing == null) {
            files.add(new KeyFile(
                    clientFile, true, client::save, "which alone can decrypt. Keep it secret and back it up"));
        }
        createAll(files);
        for (KeyFile file : files) {
            terminal.say("Wrote " + file.path() + " (" + Format.bytes(Files.size(file.path())) + "), " + file.purpose()
                    + ".");
        }
    }

    private ClientKey clientKey() throws IOException {
        if (existing != null) {
            return ClientKey.load(existing);
        }
        return profile == null ? ClientKey.generate() : ClientKey.generate(profile);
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

    /** All or none: a part of the set is of no use, and would block the next try. */
    private static void createAll(List<KeyFile> files) throws IOException {
        for (int i = 0; i < files.size(); i++) {
            try {
                AtomicFile.create(
                        files.get(i).path(), files.get(i).secret(), files.get(i).contents());
            } catch (IOException e) {
                for (KeyFile written : files.subList(0, i)) {
                    Files.delete(written.path());
                }
                throw e;
            }
        }
    }
}
