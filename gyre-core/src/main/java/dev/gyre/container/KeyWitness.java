package dev.gyre.container;

import dev.gyre.tfhe.GlweSecret;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SeededRows;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a server key's keyswitch key, which are public. Under the owner's secrets each decrypts to a known
 * plaintext with noise of at most 2^45. Under another's all four do so once in 2^72.
 */
public record KeyWitness(MaskSeed seed, List<Long> bodies) {
    private static final int ROWS = 4;

    public static KeyWitness of(KeyswitchKey key) {
        long[] bodies = key.rows().bodies().asSlice(0, ROWS * Long.BYTES).toArray(ValueLayout.JAVA_LONG);
        return of(key.rows().seed(), bodies);
    }

    public boolean belongsTo(SecretKeys owner) {
        Parameters p = owner.parameters();
        long[] phases =
                new SeededRows(GlweShape.lwe(p.lweDimension()), seed, words()).phases(GlweSecret.lwe(owner.small()));
        long bound = 1L << p.lweNoise().boundLog();
        int levels = p.keyswitch().levels();
        boolean small = true;
        for (int row = 0; row < ROWS; row++) {
            long noise = phases[row]
                    - owner.large().bit(row / levels) * p.keyswitch().weight(row % levels);
            small &= Long.compareUnsigned(noise + bound, 2 * bound) <= 0;
        }
        return small;
    }

    /** A flag; and if there is a witness, its seed and bodies. */
    static void write(@Nullable KeyWitness witness, SectionWriter out) throws IOException {
        out.writeBoolean(witness != null);
        if (witness != null) {
            out.writeBytes(witness.seed.encoded());
            out.writeWords(witness.words());
        }
    }

    static @Nullable KeyWitness read(SectionReader in) throws IOException {
        String field = "the key's witness";
        return in.readBoolean("whether the key has a witness")
                ? of(in.readSeed(field), in.readWords(field, ROWS))
                : null;
    }

    private static KeyWitness of(MaskSeed seed, long[] bodies) {
        return new KeyWitness(seed, Arrays.stream(bodies).boxed().toList());
    }

    private long[] words() {
        return bodies.stream().mapToLong(Long::longValue).toArray();
    }
}
