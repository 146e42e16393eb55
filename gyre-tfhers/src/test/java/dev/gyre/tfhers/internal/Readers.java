package dev.gyre.tfhers.internal;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.ServerKey;
import dev.gyre.container.IoConsumer;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.CastingKey;
import dev.gyre.internal.key.KeyEntry;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.spi.Keys;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhers.TfheRs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/**
 * Jazzer's target: every reader of a TFHE-rs file, and what a server or an owner then does with the values. Each may
 * accept the input or throw a {@link GyreException}, and nothing else.
 */
public final class Readers {
    /** With these in place of the real sets, a whole server key is a few kilobytes, and most bytes are fields. */
    static final List<Parameters> TINY =
            Parameters.SECURE.stream().map(Readers::shrink).toList();

    private static final SecretKeys SECRETS = SecretKeys.generate(Parameters.DEFAULT, TestKeys.random(1));
    private static final ClientKey CLIENT = Access.clientKey(OwnerSecrets.imported(SECRETS, SECRETS.large()));
    private static final ServerKey SERVER = Access.serverKey(new ServerMaterial(
            Keys.id(CLIENT), Parameters.DEFAULT, List.of(KeyEntry.generate(CastingKey.KIND, Access.secrets(CLIENT)))));

    private static final List<IoConsumer<InputStream>> ALL = List.of(
            in -> Inspection.of(Decoder.of(in), TINY),
            TfheRs::readServerKey,
            in -> TfheRs.readClientKey(in).save(OutputStream.nullOutputStream()),
            in -> TfheRs.readPublicKey(in, SERVER).save(OutputStream.nullOutputStream()),
            in -> use(List.of(TfheRs.readCiphertext(in, IntType.BOOLEAN, SERVER))),
            in -> use(List.of(TfheRs.readCiphertext(in, IntType.unsigned(4), SERVER))),
            in -> use(TfheRs.readList(in, SERVER)));

    private Readers() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        accepts(input);
    }

    /** Whether any reader does. */
    static boolean accepts(byte[] input) throws IOException {
        boolean accepted = false;
        for (IoConsumer<InputStream> reader : ALL) {
            accepted |= passes(reader, new ByteArrayInputStream(input));
        }
        return accepted;
    }

    private static void use(List<Ciphertext> values) throws IOException {
        for (Ciphertext value : values) {
            passes(CLIENT::decryptBigIntegers, value);
            passes(single -> TfheRs.write(single, OutputStream.nullOutputStream()), value);
        }
    }

    private static <T> boolean passes(IoConsumer<T> step, T input) throws IOException {
        try {
            step.accept(input);
            return true;
        } catch (GyreException _) {
            return false;
        }
    }

    private static Parameters shrink(Parameters p) {
        return new Parameters(
                p.name(),
                p.groupSize(),
                p.lweNoise(),
                new GlweShape(1, 4),
                p.glweNoise(),
                p.bootstrap(),
                p.keyswitch(),
                p.modulusSwitch(),
                p.groupSize());
    }
}
