package dev.gyre.dist;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.gyre.ClientKey;
import dev.gyre.ServerKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.CompressionKey;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.squash.SquashingKey;
import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.squash.SquashKey;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * A server key in version 1 of its format. At 30 MB and more it is too large to keep, so it is made again from a fixed
 * seed, by this writer that must never change, and the test checks its hash against that of the first one.
 */
final class FirstServerKey {
    private static final int FRAME = 1 << 18;
    private static final byte[] PREAMBLE = buffer(20)
            .put(new byte[] {(byte) 0x89, 'G', 'Y', 'R', 'E', 0x1a, '\r', '\n'})
            .putShort((short) 2)
            .putShort((short) 1)
            .array();

    private final ByteArrayOutputStream file = new ByteArrayOutputStream();
    private final ByteArrayOutputStream section = new ByteArrayOutputStream();

    private FirstServerKey() {}

    /** What {@code gyre keygen} made by default for the golden {@code client.key}. */
    static ServerKey usual(ClientKey client) throws IOException {
        return load("1f8a039a27d7b98addfd344104eeefcd", client, "compression");
    }

    static ServerKey load(String hash, ClientKey client, String... tags) throws IOException {
        byte[] file = of(client, tags);
        assertThat(Hashing.sha256().hashBytes(file).toString()).startsWith(hash);
        return ServerKey.load(new ByteArrayInputStream(file));
    }

    /** The bytes of the file, with those of the optional keys that the tags name. */
    private static byte[] of(ClientKey client, String... tags) {
        OwnerSecrets owner = Access.secrets(client);
        FirstServerKey out = new FirstServerKey();
        out.file.writeBytes(PREAMBLE);
        out.section.writeBytes(
                buffer(16).putLong(owner.id().high()).putLong(owner.id().low()).array());
        out.counted(owner.id().parameters().getBytes(UTF_8));
        if (owner.id().imported()) {
            out.counted("TFHE-rs's AES-128".getBytes(UTF_8));
            out.section.write(0);
        } else {
            out.counted("AES-128-CTR".getBytes(UTF_8));
        }
        out.endSection();

        long start = out.file.size();
        SecretRandom random = SecretRandom.fromSeed(new byte[32]);
        EvaluationKeys keys = owner.keys().evaluationKeys(random);
        out.rows(keys.keyswitch().rows());
        out.rows(keys.bootstrap().rows());
        out.section.writeBytes(buffer(4).putInt(tags.length).array());
        for (String tag : tags) {
            out.counted(tag.getBytes(UTF_8));
            out.rows(optional(tag, owner, random));
        }
        out.endSection();

        byte[] footer = buffer(16).putLong(start).putLong(out.file.size() + 20L).array();
        int checksum = out.checksum(0, footer, 0, footer.length);
        out.file.writeBytes(buffer(20).put(footer).putInt(checksum).array());
        return out.file.toByteArray();
    }

    private static SeededRows optional(String tag, OwnerSecrets owner, SecretRandom random) {
        return switch (tag) {
            case "compression" ->
                CompressionKey.secret(owner).packingKey(owner.keys(), random).rows();
            case "decompression" ->
                CompressionKey.secret(owner)
                        .decompressionKey(owner.keys(), random)
                        .rows();
            case "squashing" ->
                SquashKey.generate(owner.keys().small(), SquashingKey.secret(owner), random)
                        .rows();
            case "casting" ->
                KeyswitchKey.generate(
                                owner.dedicated(),
                                owner.keys().small(),
                                new Decomposition(4, 4),
                                owner.keys().parameters().modulusSwitch(),
                                owner.keys().parameters().lweNoise(),
                                random)
                        .rows();
            default -> throw new IllegalArgumentException(tag);
        };
    }

    private void rows(SeededRows rows) {
        counted(rows.seed().encoded());
        section.writeBytes(rows.bodies().toArray(ValueLayout.JAVA_BYTE));
    }

    private void counted(byte[] bytes) {
        section.writeBytes(
                buffer(4 + bytes.length).putInt(bytes.length).put(bytes).array());
    }

    private void endSection() {
        byte[] bytes = section.toByteArray();
        section.reset();
        for (int at = 0; at < bytes.length; at += FRAME) {
            int length = Math.min(FRAME, bytes.length - at);
            int word = at + length == bytes.length ? length | 1 << 31 : length;
            file.writeBytes(buffer(8)
                    .putInt(word)
                    .putInt(checksum(word, bytes, at, length))
                    .array());
            file.write(bytes, at, length);
        }
    }

    private int checksum(int word, byte[] bytes, int at, int length) {
        CRC32C crc = new CRC32C();
        crc.update(PREAMBLE);
        crc.update(buffer(12).putLong(file.size()).putInt(word).array());
        crc.update(bytes, at, length);
        return (int) crc.getValue();
    }

    private static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocate(bytes).order(LITTLE_ENDIAN);
    }
}
