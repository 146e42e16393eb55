package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.internal.io.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "keygen", description = "Make a secret client key and a server key. Never overwrites a key.")
@SuppressWarnings("NullAway.Init")
final class KeygenCommand extends Subcommand {
    @Option(names = "--out", required = true, paramLabel = "DIR", description = "The folder for the keys.")
    Path folder;

    @Option(
            names = "--profile",
            paramLabel = "throughput|latency",
            description = "Tune for many rows (the default), or for few rows on a GPU.")
    ClientKey.@Nullable Profile profile;

    @Option(names = "--squash", description = "Let the server key run 'query --squash'. Adds 271 MB.")
    boolean squash;

    @Option(
            names = "--from",
            paramLabel = "client.key",
            description = "Make only a server key, for this client key and all that is encrypted under it.")
    @Nullable
    Path existing;

    @Spec
    CommandSpec spec;

    @Override
    void run(Terminal terminal) throws IOException {
        Path serverFile = folder.resolve("server.key");
        if (existing == null) {
            makeBoth(folder.resolve("client.key"), serverFile, terminal);
        } else if (profile != null) {
            throw new ParameterException(
                    spec.commandLine(), "--profile cannot go with --from: a key keeps its profile");
        } else if (Files.exists(serverFile, LinkOption.NOFOLLOW_LINKS)) {
            throw new GyreException(serverFile + " already exists; name another folder with --out");
        } else {
            saveServerKey(ClientKey.load(existing), serverFile);
        }
        terminal.say("Wrote " + serverFile + " (" + Format.bytes(Files.size(serverFile)) + "), for the server.");
    }

    private void makeBoth(Path clientFile, Path serverFile, Terminal terminal) throws IOException {
        for (Path file : List.of(clientFile, serverFile)) {
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                throw new GyreException(file + " already exists, and all that is encrypted under it would be lost;"
                        + " name another folder with --out");
            }
        }
        ClientKey client = profile == null ? ClientKey.generate() : ClientKey.generate(profile);
        saveServerKey(client, serverFile);
        try {
            client.save(clientFile);
        } catch (IOException e) {
            Files.delete(serverFile); // It is of no use alone, and would block the next try.
            throw e;
        }
        terminal.say("Wrote " + clientFile + ". Keep it secret and back it up: nothing else can decrypt.");
    }

    private void saveServerKey(ClientKey client, Path file) throws IOException {
        Files.createDirectories(folder);
        Set<ServerKey.Feature> features = EnumSet.noneOf(ServerKey.Feature.class);
        if (squash) {
            features.add(ServerKey.Feature.SQUASHING);
        }
        AtomicFile.create(file, false, client.serverKey(features.toArray(ServerKey.Feature[]::new))::save);
    }
}
