package dev.gyre.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.CharBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.function.Supplier;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.params.Argon2Parameters;

/**
 * The file of a client key or of a share, with or without a passphrase. Under one, the whole plain file is sealed with
 * AES-256-GCM, under a key that Argon2id derives from the passphrase and a random salt.
 */
public final class SecretFile {
    /** Gives no passphrase. */
    public static final Supplier<char[]> NO_PASSPHRASE = () -> new char[0];

    /** The second choice of RFC 9106: 64 MiB, three passes and four lanes. */
    private static final Work WORK = new Work(1 << 16, 3, 4);

    private static final int SALT_BYTES = 16;
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;
    private static final int MAX_BYTES = 1 << 20;

    private record Work(int kibibytes, int passes, int lanes) {
        /** The limits keep a forged file from taking all memory, or hours. */
        static Work read(SectionReader in) throws IOException {
            return new Work(
                    in.readInt("Argon2's memory in KiB", 1 << 13, 1 << 20),
                    in.readInt("Argon2's number of passes", 1, 10),
                    in.readInt("Argon2's number of lanes", 1, 16));
        }

        void write(SectionWriter out) throws IOException {
            out.writeInt(kibibytes);
            out.writeInt(passes);
            out.writeInt(lanes);
        }
    }

    private SecretFile() {}

    /** Writes a new file for its owner alone. An empty passphrase is none. */
    public static void create(Path file, FileKind kind, KeyId id, IoConsumer<SectionWriter> content, char[] passphrase)
            throws IOException {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        ContainerWriter.write(plain, kind, id, content);
        AtomicFile.create(file, true, out -> write(plain.toByteArray(), id, passphrase, out));
    }

    /** Opens a file or a pipe that holds one of these kinds. The passphrase is asked for only if the file has one. */
    public static ContainerReader open(Path file, Supplier<char[]> passphrase, FileKind... kinds) throws IOException {
        ContainerReader outer = ContainerReader.openOrLocked(file, kinds);
        return outer.header().kind() == FileKind.LOCKED_KEY
                ? ContainerReader.of(outer.name(), new ByteArrayInputStream(unlock(outer, passphrase)), kinds)
                : outer;
    }

    /** Replaces a key's file with one under another passphrase, which is asked for once the old one is found right. */
    public static void changePassphrase(Path file, Supplier<char[]> old, Supplier<char[]> next) throws IOException {
        try (WriteLock _ = WriteLock.acquire(file);
                ContainerReader key = ContainerReader.openOrLocked(file, FileKind.CLIENT_KEY, FileKind.KEY_SHARE)) {
            key.verify();
            byte[] plain = key.header().kind() == FileKind.LOCKED_KEY ? unlock(key, old) : Files.readAllBytes(file);
            char[] passphrase = next.get();
            AtomicFile.replaceSecret(file, out -> write(plain, key.header().key(), passphrase, out));
        }
    }

    private static void write(byte[] plain, KeyId id, char[] passphrase, OutputStream out) throws IOException {
        if (passphrase.length == 0) {
            out.write(plain);
            return;
        }
        byte[] salt = new byte[SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        byte[] sealed;
        try {
            sealed = cipher(Cipher.ENCRYPT_MODE, passphrase, WORK, salt, id).doFinal(plain);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM is not available", e);
        }
        ContainerWriter.write(out, FileKind.LOCKED_KEY, id, section -> {
            WORK.write(section);
            section.writeBytes(salt);
            section.writeBytes(sealed);
        });
    }

    private static byte[] unlock(ContainerReader file, Supplier<char[]> passphrase) throws IOException {
        return file.readWhole(in -> {
            Work work = Work.read(in);
            byte[] salt = in.readBytes("the salt", SALT_BYTES);
            byte[] sealed = in.readBytes("the sealed key", MAX_BYTES);
            char[] given = passphrase.get();
            if (given.length == 0) {
                throw new GyreException(ErrorCode.WRONG_KEY, file.name() + " has a passphrase, and none was given");
            }
            try {
                return cipher(Cipher.DECRYPT_MODE, given, work, salt, in.key()).doFinal(sealed);
            } catch (GeneralSecurityException _) {
                throw new GyreException(ErrorCode.WRONG_KEY, "wrong passphrase for " + file.name());
            }
        });
    }

    /** Each salt gives a key and a nonce that seal one message. Accents count alike however a keyboard composes them. */
    private static Cipher cipher(int mode, char[] passphrase, Work work, byte[] salt, KeyId id)
            throws GeneralSecurityException {
        Argon2BytesGenerator argon = new Argon2BytesGenerator();
        argon.init(new Argon2Parameters.Builder(Argon2Parameters.ARGON2_id)
                .withVersion(Argon2Parameters.ARGON2_VERSION_13)
                .withMemoryAsKB(work.kibibytes())
                .withIterations(work.passes())
                .withParallelism(work.lanes())
                .withSalt(salt)
                .build());
        byte[] derived = new byte[KEY_BYTES + NONCE_BYTES];
        argon.generateBytes(
                Normalizer.normalize(CharBuffer.wrap(passphrase), Normalizer.Form.NFC)
                        .getBytes(UTF_8),
                derived);
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(derived, 0, KEY_BYTES, "AES"),
                new GCMParameterSpec(TAG_BITS, derived, KEY_BYTES, NONCE_BYTES));
        cipher.updateAAD(Frames.buffer(2 * Long.BYTES)
                .putLong(id.high())
                .putLong(id.low())
                .flip());
        return cipher;
    }
}
