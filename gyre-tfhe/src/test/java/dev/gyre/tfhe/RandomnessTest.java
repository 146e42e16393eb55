package dev.gyre.tfhe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RandomnessTest {
    static List<MaskSeed> seeds() {
        return List.of(
                new MaskSeed.AesCtr(new Bits128(1, 2)),
                new MaskSeed.TfheRs(new Bits128(3, 4), Bits128.ZERO, 1),
                // The counter carries into its upper half, and wraps, within the first kilobyte.
                new MaskSeed.TfheRs(new Bits128(5, 6), new Bits128(-9, -1), 15));
    }

    /** AES-128 of the counters 0, 1 and 2 under the zero key, as in the GCM specification's cases. */
    @Test
    void ourMasksAreStandardCounterMode() {
        assertThat(HexFormat.of()
                        .formatHex(new MaskSeed.AesCtr(Bits128.ZERO).stream(0).nextBytes(48)))
                .isEqualTo("66e94bd4ef8a2c3b884cfa59ca342b2e"
                        + "58e2fccefa7e3061367f1d57a4e7455a"
                        + "0388dace60b6a392f328c2b971b2fe78");
    }

    @Test
    void importedSeedsGiveTfheRsWords() {
        assertThat(words(new MaskSeed.TfheRs(new Bits128(1, 0), Bits128.ZERO, 0), 0, 3))
                .containsExactly(0xbb1a61f95dd80edcL, 0x7e46c568d1cd4972L, 0xae922e8d8801ebfaL);
        ByteBuffer xof = ByteBuffer.allocate(24).put("TFHE_Enc".getBytes(StandardCharsets.US_ASCII));
        IntStream.range(0, 16).forEach(i -> xof.put((byte) i));
        assertThat(words(MaskSeed.TfheRs.fromXof(xof.array(), Bits128.ZERO, 0), 0, 3))
                .containsExactly(0x08567bbde370b567L, 0x3886c65d83698979L, 0x3aeae5c0ebbba68fL);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aStreamCanBeEnteredAnywhere(MaskSeed seed) {
        long[] all = words(seed, 0, 1000);
        for (int first : new int[] {1, 2, 17, 127, 128, 129, 700}) {
            assertThat(words(seed, first, 300)).isEqualTo(Arrays.copyOfRange(all, first, first + 300));
        }
        Keystream single = seed.stream(0);
        assertThat(IntStream.range(0, 1000)
                        .mapToLong(_ -> single.nextLittleEndian(8))
                        .toArray())
                .isEqualTo(all);
        long far = 1L << 33; // Block 2^32, where a 32-bit counter would wrap.
        assertThat(words(seed, far - 1, 3)[1]).isEqualTo(words(seed, far, 1)[0]).isNotEqualTo(all[0]);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aSeedSurvivesStorage(MaskSeed seed) {
        byte[] bytes = seed.encoded();
        assertThat(MaskSeed.decode(bytes)).isEqualTo(seed);
        assertThatIllegalArgumentException().isThrownBy(() -> MaskSeed.decode(Arrays.copyOf(bytes, bytes.length - 1)));
        bytes[0] = 9;
        assertThatIllegalArgumentException().isThrownBy(() -> MaskSeed.decode(bytes));
    }

    @Test
    void theEndsOfTUniformAreHalfAsLikely() {
        int[] counts = new int[5];
        for (long sample : TestKeys.random(1).noise(new TUniform(1), 80_000)) {
            counts[(int) sample + 2]++;
        }
        for (int i = 0; i < 5; i++) {
            assertThat(counts[i]).isCloseTo(i % 4 == 0 ? 10_000 : 20_000, within(500));
        }
    }

    @Test
    void noiseDoesNotRepeatAcrossThreadsPieces() {
        long[] samples = TestKeys.random(2).noise(new TUniform(61), 100_000);
        assertThat(Arrays.stream(samples).distinct().count()).isEqualTo(samples.length);
    }

    private static long[] words(MaskSeed seed, long first, int count) {
        long[] words = new long[count];
        seed.stream(first).nextWords(words, 0, count);
        return words;
    }
}
