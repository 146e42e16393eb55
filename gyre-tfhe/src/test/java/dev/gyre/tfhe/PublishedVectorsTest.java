package dev.gyre.tfhe;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Rebuilds the files of TFHE-rs 1.7's {@code apps/test-vectors} from their seed, with the product's
 * generator and key encryption and the reference bootstrap, and compares the published checksums.
 */
class PublishedVectorsTest {
    /** File, then the first 8 bytes of its SHA-256 in toy_params and in valid_params_128. */
    private static final String PUBLISHED = """
      large_lwe_secret_key 534f9e3bb24d4ecb 7cb3f6f4fd17875b
      small_lwe_secret_key 1a376b04dea2cc29 177f09db39a165a1
      lwe_a a13f573a0fd90065 40a07b2f42e2b7a8
      lwe_b 632ef81300378966 11d970a504709f43
      lwe_sum bb52f8c2493c253e 0bcca92c6208519d
      lwe_prod 38f7f0ca6251c513 f5f4fcc754e2186d
      ksk fc690226cca29415 09066e9051cb11cd
      bsk 5593ae368d8fd8a3 346995d4ac200313
      lwe_ks a5227e552c7a853c 2f64e6eccd4ddcc7
      lwe_ms fd2e004e4385ed45 77837989606579e3
      glwe_after_id_br_karatsuba 96b66c6d8370e89f 70ab63fe9e1947dd
      lwe_after_id_pbs_karatsuba c393d1b4ac5f093f d55a4f0c0ab7794a
      glwe_after_spec_br_karatsuba 6601d34dde748763 7400f815f147227f
      lwe_after_spec_pbs_karatsuba 6597867705cbd69b b8e5075efb584641
      """;

    private static final Bits128 SEED = new Bits128(0x74666865, 0);
    private static final int NOISE_WORDS_A_SAMPLE = 928 / Long.BYTES;

    private record VectorSet(
            int n, int size, double smallSigma, double largeSigma, Decomposition bootstrap, Decomposition keyswitch) {}

    private final MaskSeed noiseSeed = seed(Bits128.of(seed(SEED, 0).stream(0).nextBytes(16), 0), 0);
    private final Map<String, String> checksums = new HashMap<>();
    private long maskPosition;
    private long noisePosition;

    @Test
    void toyParameters() {
        build(new VectorSet(10, 256, 0, 0, new Decomposition(24, 1), new Decomposition(37, 1)));
        assertThat(checksums).isEqualTo(published(1));
    }

    @Test
    @Tag("full")
    void secureParameters() {
        build(new VectorSet(
                833,
                2048,
                3.6158408373309336e-06,
                2.845267479601915e-15,
                new Decomposition(23, 1),
                new Decomposition(3, 5)));
        assertThat(checksums).isEqualTo(published(2));
    }

    private static Map<String, String> published(int column) {
        return PUBLISHED.lines().map(line -> line.split(" ", -1)).collect(Collectors.toMap(f -> f[0], f -> f[column]));
    }

    private void build(VectorSet set) {
        Keystream secrets = seed(SEED, 0).stream(0);
        BinarySecret large = secret("large_lwe_secret_key", secrets, set.size());
        BinarySecret small = secret("small_lwe_secret_key", secrets, set.n());
        long[] a = ciphertexts(large, set.largeSigma());
        long[] switched = Reference.keyswitch(keyswitchKey(set, large, small), a)[0];
        lwe("lwe_ks", switched, 0);
        int step = ModulusSwitch.stepLog(set.size());
        long[] rounded = Arrays.stream(switched)
                .map(x -> (long) ModulusSwitch.round(x, set.size()) << step)
                .toArray();
        lwe("lwe_ms", rounded, 2L * set.size());
        BootstrapKey key = bootstrapKey(set, large, small);
        rotation("id", key, switched, m -> m);
        rotation("spec", key, switched, m -> 2L * m % 16);
    }

    private BinarySecret secret(String name, Keystream stream, int length) {
        long[] bits = new long[length];
        Arrays.setAll(bits, _ -> stream.nextLittleEndian(1) & 1);
        checksums.put(name, new CborDigest().map(1).field("data", bits).checksum());
        return BinarySecret.of(bits);
    }

    /** Records the four fresh ciphertexts, and returns the first. */
    private long[] ciphertexts(BinarySecret large, double sigma) {
        Keystream noise = noiseSeed.stream(0);
        long[] phases = {Encoding.encode(4) + gaussian(noise, sigma), Encoding.encode(3) + gaussian(noise, sigma)};
        SeededRows rows = SeededRows.encrypt(GlweSecret.lwe(large), masks(2L * large.length()), phases);
        long[] a = rows.expand(0, 1);
        long[] sum = rows.expand(1, 1);
        lwe("lwe_a", a, 0);
        lwe("lwe_b", sum, 0);
        Polynomials.add(sum, 0, 1, a);
        lwe("lwe_sum", sum, 0);
        lwe("lwe_prod", Arrays.stream(a).map(x -> 3 * x).toArray(), 0);
        return a;
    }

    private KeyswitchKey keyswitchKey(VectorSet set, BinarySecret large, BinarySecret small) {
        Decomposition d = set.keyswitch();
        int count = set.size() * d.levels();
        SeededRows rows = KeyswitchKey.encryptRows(
                large, GlweSecret.lwe(small), d, masks((long) count * set.n()), noise(count, 1, set.smallSigma()));
        CborDigest file = new CborDigest().map(5).field("data", rows.expand(0, count));
        file.field("decomp_base_log", d.baseLog()).field("decomp_level_count", d.levels());
        checksums.put(
                "ksk", file.field("output_lwe_size", set.n() + 1).modulus(0).checksum());
        return new KeyswitchKey(set.size(), d, ModulusSwitch.PLAIN, rows);
    }

    private BootstrapKey bootstrapKey(VectorSet set, BinarySecret large, BinarySecret small) {
        Decomposition d = set.bootstrap();
        int count = 2 * set.n() * d.levels();
        GlweSecret glwe = new GlweSecret(large, new GlweShape(1, set.size()));
        long[] noise = noise(count, set.size(), set.largeSigma());
        BootstrapKey key = BootstrapKey.encrypt(small, glwe, d, 1, masks((long) count * set.size()), noise);
        CborDigest file = new CborDigest().map(1).text("ggsw_list").map(6);
        file.field("data", key.rows().expand(0, count)).field("glwe_size", 2).field("polynomial_size", set.size());
        file.field("decomp_base_log", d.baseLog()).field("decomp_level_count", d.levels());
        checksums.put("bsk", file.modulus(0).checksum());
        return key;
    }

    private void rotation(String name, BootstrapKey key, long[] lwe, IntToLongFunction f) {
        int size = key.shape().polynomialSize();
        long[] glwe = Reference.blindRotate(key, lwe, Reference.table(size, 16, f));
        CborDigest file = new CborDigest().map(3).field("data", glwe).field("polynomial_size", size);
        checksums.put("glwe_after_" + name + "_br_karatsuba", file.modulus(0).checksum());
        lwe("lwe_after_" + name + "_pbs_karatsuba", Reference.extract(glwe, key.shape(), 0), 0);
    }

    private void lwe(String name, long[] words, long modulus) {
        checksums.put(
                name,
                new CborDigest().map(2).field("data", words).modulus(modulus).checksum());
    }

    /** The seed of the next {@code words} words of the one mask stream. */
    private MaskSeed masks(long words) {
        MaskSeed seed = seed(SEED, maskPosition);
        maskPosition += words;
        return seed;
    }

    private static MaskSeed seed(Bits128 key, long firstWord) {
        return new MaskSeed.TfheRs(key, new Bits128(firstWord / 2, 0), (int) (firstWord % 2) * 8);
    }

    /** Each row owns a fixed share of the noise stream, and reads it from the start. */
    private long[] noise(int rows, int samplesARow, double sigma) {
        long[] samples = new long[rows * samplesARow];
        for (int row = 0; row < rows; row++) {
            long start = noisePosition;
            Keystream stream = noiseSeed.stream(start);
            for (int i = 0; i < samplesARow; i++) {
                samples[row * samplesARow + i] = gaussian(stream, sigma);
            }
            noisePosition = start + (long) samplesARow * NOISE_WORDS_A_SAMPLE;
        }
        return samples;
    }

    /** Marsaglia's polar method. The last bit of the logarithm matters: StrictMath's differs. */
    private long gaussian(Keystream stream, double sigma) {
        while (true) {
            double u = Math.scalb((double) stream.nextLittleEndian(8), -63);
            double v = Math.scalb((double) stream.nextLittleEndian(8), -63);
            noisePosition += 2;
            double w = u * u + v * v;
            if (w > 0 && w < 1) {
                double sample = Math.scalb(u * (sigma * Math.sqrt(-2 * Math.log(w) / w)), 64);
                return sample < 0 ? -Math.round(-sample) : Math.round(sample);
            }
        }
    }
}
