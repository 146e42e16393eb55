package dev.gyre.tfhe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class KeysTest {
    static List<TestKeys> toyKeys() {
        return List.of(TestKeys.toy(), TestKeys.toyMultiBit());
    }

    @Test
    void oneSeedGivesTheSameKeysOnOneThreadAndOnSixteen() {
        assertThat(hashes(1, 5)).isEqualTo(hashes(16, 5)).doesNotContainAnyElementsOf(hashes(16, 6));
    }

    private static List<ContentHash> hashes(int threads, long seed) {
        try (ForkJoinPool pool = new ForkJoinPool(threads)) {
            EvaluationKeys keys = pool.submit(() -> TestKeys.generate(TestKeys.TOY_MULTI_BIT, seed))
                    .join()
                    .evaluation();
            return List.of(keys.keyswitch().hash(), keys.bootstrap().hash());
        }
    }

    @Test
    void blocksDecryptSeededAndExpanded() {
        SecretKeys secret = TestKeys.toy().secret();
        byte[] values = new byte[300];
        IntStream.range(0, values.length).forEach(i -> values[i] = (byte) (i % 32));
        SeededRows blocks = secret.encrypt(values, TestKeys.random(1));
        assertThat(secret.decrypt(blocks)).isEqualTo(values);
        assertThat(secret.decrypt(MemorySegment.ofArray(blocks.expand(70, 200))))
                .isEqualTo(Arrays.copyOfRange(values, 70, 270));
        assertThat(TestKeys.toyMultiBit().secret().decrypt(blocks)).isNotEqualTo(values);
        assertThat(secret.decrypt(secret.encrypt(new byte[0], TestKeys.random(1))))
                .isEmpty();
    }

    @Test
    void noSeedAndNoNoiseIsUsedTwice() {
        SecretKeys secret = TestKeys.toy().secret();
        SecretRandom random = SecretRandom.create();
        SeededRows first = secret.encrypt(new byte[8], random);
        SeededRows second = secret.encrypt(new byte[8], random);
        GlweSecret lwe = GlweSecret.lwe(secret.large());
        assertThat(first.seed()).isNotEqualTo(second.seed());
        assertThat(first.phases(lwe)).isNotEqualTo(second.phases(lwe));
        assertThat(SecretRandom.create().maskSeed())
                .isNotEqualTo(SecretRandom.create().maskSeed());
    }

    /** Noise that is missing would break no other test, only the security. */
    @ParameterizedTest
    @MethodSource("toyKeys")
    void keysAndBlocksCarryTheirFullNoise(TestKeys keys) {
        SecretKeys secret = keys.secret();
        Parameters p = keys.parameters();
        SeededRows blocks = secret.encrypt(new byte[8192], TestKeys.random(2));
        Moments.assertNoise(blocks.phases(GlweSecret.lwe(secret.large())), 5, p.glweNoise());
        long[] bootstrap = keys.evaluation().bootstrap().rows().phases(secret.glwe());
        Moments.assertNoise(bootstrap, p.bootstrap().bits(), p.glweNoise());
        long[] keyswitch = keys.evaluation().keyswitch().rows().phases(GlweSecret.lwe(secret.small()));
        Moments.assertNoise(keyswitch, p.keyswitch().bits(), p.lweNoise());
    }

    @ParameterizedTest
    @MethodSource("toyKeys")
    void theReferenceAppliesATable(TestKeys keys) {
        int[] table = new SplittableRandom(3).ints(16, 0, 32).toArray();
        for (int value : new int[] {0, 7, 15, 19}) {
            long[] glwe = Reference.bootstrap(keys.evaluation(), keys.encrypt(value, value), m -> table[m]);
            assertThat(keys.decrypt(Reference.extract(glwe, keys.parameters().glwe(), 0)))
                    .containsExactly(value < 16 ? table[value] : -table[value - 16] & 31);
        }
    }

    @Test
    void theHashCoversEveryPartOfAKey() {
        KeyswitchKey key = TestKeys.toy().evaluation().keyswitch();
        SeededRows rows = key.rows();
        long[] bodies = rows.bodies().toArray(ValueLayout.JAVA_LONG);
        long[] changed = bodies.clone();
        changed[changed.length - 1]++;
        assertThat(withRows(key, new SeededRows(rows.shape(), rows.seed(), bodies)))
                .isEqualTo(key.hash());
        assertThat(List.of(
                        key.hash(),
                        withRows(key, new SeededRows(rows.shape(), rows.seed(), changed)),
                        withRows(
                                key,
                                new SeededRows(rows.shape(), TestKeys.random(4).maskSeed(), bodies)),
                        withRows(key, new SeededRows(GlweShape.lwe(17), rows.seed(), bodies)),
                        new KeyswitchKey(2048, key.decomposition(), ModulusSwitch.PLAIN, rows).hash(),
                        new KeyswitchKey(2048, new Decomposition(3, 4), key.modulusSwitch(), rows).hash()))
                .doesNotHaveDuplicates();
    }

    private static ContentHash withRows(KeyswitchKey key, SeededRows rows) {
        return new KeyswitchKey(2048, key.decomposition(), key.modulusSwitch(), rows).hash();
    }

    @Test
    void partsThatDoNotFitAreRefused() {
        EvaluationKeys toy = TestKeys.toy().evaluation();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new EvaluationKeys(Parameters.DEFAULT, toy.keyswitch(), toy.bootstrap()))
                .withMessageContaining("keyswitch key");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new BootstrapKey(
                        17, new Decomposition(23, 1), 1, toy.bootstrap().rows()))
                .withMessageContaining("has 32 rows");
        assertThatIllegalArgumentException().isThrownBy(() -> BinarySecret.of(new long[] {0, 2}));
    }

    @Test
    void aSecretSurvivesPackingAndStaysOutOfText() {
        BinarySecret secret = BinarySecret.generate(918, TestKeys.random(5));
        BinarySecret copy = BinarySecret.unpack(secret.revealPacked(), 918);
        assertThat(IntStream.range(0, 918)).allMatch(i -> copy.bit(i) == secret.bit(i));
        assertThat(IntStream.range(0, 918).mapToLong(secret::bit).sum()).isBetween(400L, 518L);
        assertThat(secret).hasToString("BinarySecret[918 bits]");
    }
}
