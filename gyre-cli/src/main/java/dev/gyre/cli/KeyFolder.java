package dev.gyre.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.gyre.ClientKey;
import dev.gyre.DealtKeys;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.KeyShare;
import dev.gyre.Passphrases;
import dev.gyre.Remedy;
import dev.gyre.ServerKey;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.KeyId;
import dev.gyre.container.SecretFile;
import dev.gyre.spi.Keys;
import dev.gyre.tfhe.share.Replication;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One owner's keys in a folder. No key is overwritten, and two owners' keys are never mixed.
 *
 * <p>The client key is written first, so no other key exists without it. A marker lies in the folder until the set is
 * whole: it tells a set that was cut short, which the next try finishes, from one whose server key was moved away.
 */
final class KeyFolder {
    private final Path folder;
    private final Path clientFile;
    private final Path publicFile;
    private final Path serverFile;
    private final Path unfinished;
    private final Terminal terminal;

    KeyFolder(Path folder, Terminal terminal) {
        this.folder = folder;
        this.terminal = terminal;
        clientFile = folder.resolve("client.key");
        publicFile = folder.resolve("public.key");
        serverFile = folder.resolve("server.key");
        unfinished = folder.resolve(".gyre-keygen-unfinished");
    }

    /** Writes a new owner's keys, or finishes a set that was cut short. */
    void create(ClientKey fresh, ServerKey.Feature[] features, Supplier<char[]> passphrase) throws IOException {
        ClientKey client = fresh;
        if (exists(unfinished) && exists(clientFile)) {
            client = terminal.clientKey(clientFile);
            if (client.profile() != fresh.profile()) {
                throw taken(clientFile + " already exists, and has another profile");
            }
            requireOwner(client, clientFile);
            try (ContainerReader kept = ContainerReader.open(clientFile)) {
                if (kept.header().kind() != FileKind.LOCKED_KEY) {
                    Passphrases.change(clientFile, SecretFile.NO_PASSPHRASE, passphrase);
                }
            }
            terminal.say("Kept " + clientFile + ", from a keygen that did not finish. Keep it secret and back it up.");
        } else {
            requireNoKeys();
            char[] chosen = passphrase.get();
            Files.createDirectories(folder);
            Files.write(unfinished, new byte[0]);
            client.save(clientFile, chosen);
            report(clientFile, "which alone can decrypt. Keep it secret and back it up");
        }
        writeMissing(client, features);
    }

    /**
     * Writes keys in shares. A set that is cut short cannot be finished, since its secret is gone. So the public key comes
     * last, and nothing can be encrypted under such a set.
     */
    void deal(Supplier<DealtKeys> dealer, Supplier<char[]> passphrase) throws IOException {
        requireNoKeys();
        char[] chosen = passphrase.get();
        Files.createDirectories(folder);
        DealtKeys keys = dealer.get();
        for (KeyShare share : keys.shares()) {
            share.save(shareFile(share.party()), chosen);
            report(shareFile(share.party()), "for party " + share.party() + " alone, to keep secret and back up");
        }
        keys.serverKey().save(serverFile);
        report(serverFile, "for the server alone: it signs the results that shares will open");
        keys.publicKey().save(publicFile);
        report(publicFile, "for all who encrypt");
        KeyShare any = keys.shares().getFirst();
        terminal.say("Any %d of the %d shares can decrypt. Hand them out, and keep no copy here."
                .formatted(any.threshold(), any.parties()));
    }

    private Path shareFile(int party) {
        return folder.resolve("share-" + party + ".key");
    }

    private void requireNoKeys() {
        List<Path> files = new ArrayList<>(List.of(clientFile, serverFile, publicFile));
        IntStream.rangeClosed(1, Replication.MAX_PARTIES).forEach(party -> files.add(shareFile(party)));
        for (Path file : files) {
            if (exists(file)) {
                throw taken(file + " already exists, and all that is encrypted under it would be lost");
            }
        }
    }

    /** Writes the other keys of a client key that was read from {@code source}. */
    void addTo(ClientKey client, Path source, ServerKey.Feature[] features) throws IOException {
        requireOwner(client, source);
        if (exists(serverFile)) {
            throw taken(serverFile + " already exists");
        }
        Files.createDirectories(folder);
        writeMissing(client, features);
    }

    private void requireOwner(ClientKey client, Path source) throws IOException {
        for (Path file : List.of(clientFile, publicFile)) {
            if (exists(file) && !ownerOf(file).matches(Keys.id(client))) {
                throw taken(file + " belongs to another owner than " + source + ", and their keys would be mixed");
            }
        }
    }

    /** The header says, so no passphrase is needed. */
    private static KeyId ownerOf(Path key) throws IOException {
        try (ContainerReader file =
                ContainerReader.open(key, FileKind.CLIENT_KEY, FileKind.PUBLIC_KEY, FileKind.LOCKED_KEY)) {
            return file.header().key();
        }
    }

    /** The server key comes last, since a second try is refused once it is there. */
    private void writeMissing(ClientKey client, ServerKey.Feature[] features) throws IOException {
        if (!exists(publicFile)) {
            client.publicKey().save(publicFile);
            report(publicFile, "for others who encrypt for you");
        }
        if (!exists(serverFile)) {
            client.serverKey(features).save(serverFile);
            report(serverFile, "for the server");
        }
        Files.deleteIfExists(unfinished);
    }

    private void report(Path file, String purpose) throws IOException {
        terminal.say("Wrote " + file + " (" + Format.bytes(Files.size(file)) + "), " + purpose + ".");
    }

    private static boolean exists(Path file) {
        return Files.exists(file, NOFOLLOW_LINKS);
    }

    private static GyreException taken(String reason) {
        return new GyreException(
                ErrorCode.ALREADY_EXISTS, reason, Remedy.of("name another folder", Remedy.Setting.OUT));
    }
}
