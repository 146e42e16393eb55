package dev.gyre.server.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.AtomicFile;
import dev.gyre.server.api.Json;
import dev.gyre.server.api.NewToken;
import dev.gyre.server.api.TokenInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tokens, one file each, which holds the token's hash. A token is 256 random bits, so a fast hash is enough. Every
 * request reads its token's file: another process can make and revoke tokens while the server runs.
 */
public final class TokenFolder {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int ID_DIGITS = 16;
    private static final Pattern ID = Pattern.compile("[0-9a-f]{" + ID_DIGITS + "}");

    record Entry(String sha256, TokenInfo info) {}

    private final Path folder;

    /** The tokens of the server whose folder this is, or will be. */
    public TokenFolder(Path data) throws IOException {
        folder = Folders.create(data.resolve("tokens"));
    }

    /** An owner's name as it is stored: in lower case. */
    public static String owner(String name) {
        if (!name.matches("[A-Za-z0-9][A-Za-z0-9_.@-]{0,63}")) {
            throw new GyreException(
                    "an owner's name is 1 to 64 of A-Z, a-z, 0-9 and _ . @ -, and starts with a letter or a digit");
        }
        return name.toLowerCase(Locale.ROOT);
    }

    /** A token for an owner or, with a table's name, for a contributor to that table. */
    public synchronized NewToken issue(String owner, @Nullable String table) throws IOException {
        if (table != null) {
            Manifest.requireName(table);
        }
        String name = owner(owner);
        if (list(name).size() >= ServiceLimits.TOKENS) {
            throw ServiceLimits.exceeded("an owner's tokens", ServiceLimits.TOKENS);
        }
        byte[] secret = new byte[32];
        RANDOM.nextBytes(secret);
        String token = "gyre_" + HexFormat.of().formatHex(secret);
        String hash = hash(token);
        String id = hash.substring(0, ID_DIGITS);
        TokenInfo info = new TokenInfo(
                id, name, table, Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
        AtomicFile.create(folder.resolve(id), true, out -> out.write(Json.write(new Entry(hash, info))));
        return new NewToken(id, token);
    }

    /** What a token allows, if it is one. */
    public Optional<TokenInfo> check(String token) throws IOException {
        String hash = hash(token);
        return read(hash.substring(0, ID_DIGITS))
                .filter(entry -> MessageDigest.isEqual(entry.sha256().getBytes(UTF_8), hash.getBytes(UTF_8)))
                .map(Entry::info);
    }

    /** The tokens of one owner, or of all, oldest first. */
    public List<TokenInfo> list(@Nullable String owner) throws IOException {
        List<TokenInfo> tokens = new ArrayList<>();
        for (Path file : Folders.list(folder)) {
            find(Folders.name(file), owner).ifPresent(tokens::add);
        }
        tokens.sort(Comparator.comparing(TokenInfo::created));
        return tokens;
    }

    /** Revokes a token of this owner's, or of anyone's. */
    public void revoke(String id, @Nullable String owner) throws IOException {
        if (find(id, owner).isEmpty() || !Files.deleteIfExists(folder.resolve(id))) {
            // The id is left out, in case it is a token that was pasted by mistake.
            throw new GyreException(
                    ErrorCode.NOT_FOUND, "no token has that id; the list of tokens shows each one's id");
        }
        Folders.sync(folder);
    }

    private Optional<TokenInfo> find(String id, @Nullable String owner) throws IOException {
        return read(id).map(Entry::info)
                .filter(info -> owner == null || info.owner().equals(owner));
    }

    private Optional<Entry> read(String id) throws IOException {
        if (!ID.matcher(id).matches()) {
            return Optional.empty();
        }
        try {
            return Optional.of(
                    Json.read("the file of token " + id, Files.readAllBytes(folder.resolve(id)), Entry.class));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
    }

    private static String hash(String token) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
