package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.internal.io.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "keygen", description = "Make a secret client key and a server key. Never overwrites a key.")
@SuppressWarnings("NullAway.Init")
final class KeygenCommand extends Subcommand {
    @Option(names = "--out", required = true, paramLabel = "DIR", description = "The folder for the keys.")
    Path folder;

    @Option(
            names = "--profile",
            paramLabel = "throughput|latency",
            description = "Tune for many rows (the default), or for few rows on a GPU.")
    ClientKey.Profile profile = ClientKey.Profile.THROUGHPUT;

    @Override
    void run(Terminal terminal) throws IOException {
        Path clientFile = folder.resolve("client.key");
        Path serverFile = folder.resolve("server.key");
        for (Path file : List.of(clientFile, serverFile)) {
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                throw new GyreException(file + " already exists, and all that is encrypted under it would be lost;"
                        + " name another folder with --out");
            }
        }
        Files.createDirectories(folder);
        ClientKey client = ClientKey.generate(profile);
        ServerKey server = client.serverKey();
        AtomicFile.create(serverFile, false, server::save);
        try {
            client.save(clientFile);
        } catch (IOException e) {
            Files.delete(serverFile); // It is of no use alone, and would block the next try.
            throw e;
        }
        terminal.say("Wrote " + clientFile + ". Keep it secret and back it up: nothing else can decrypt.");
        terminal.say("Wrote " + serverFile + " (" + Format.bytes(Files.size(serverFile)) + "), for the server.");
    }
}
