package dev.gyre.tfhe.share;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.TestKeys;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReplicationTest {
    private static final int LENGTH = 16;
    private static final BigInteger MODULUS = BigInteger.ONE.shiftLeft(128);

    private final SplittableRandom random = new SplittableRandom(1);
    private final long[] secret = random.longs(LENGTH, 0, 2).toArray();

    private static List<Replication> all() {
        List<Replication> all = new ArrayList<>();
        for (int parties = 2; parties <= Replication.MAX_PARTIES; parties++) {
            for (int threshold = 1; threshold <= parties; threshold++) all.add(new Replication(threshold, parties));
        }
        return all;
    }

    @Test
    void partiesHaveAllPiecesJustIfTheyAreEnough() {
        for (Replication sharing : all()) {
            for (int set = 0; set < 1 << sharing.parties(); set++) {
                Set<Integer> held = new HashSet<>();
                for (int party = 1; party <= sharing.parties(); party++) {
                    if ((set >> (party - 1) & 1) != 0) held.addAll(sharing.heldBy(party));
                }
                assertThat(held.size() == sharing.pieces()).isEqualTo(Integer.bitCount(set) >= sharing.threshold());
            }
        }
    }

    @Test
    void allPiecesTogetherGiveTheProductWithinHalfAValue() {
        for (Replication sharing : all()) {
            List<SecretPiece> pieces = sharing.split(LENGTH, i -> secret[i], TestKeys.random(sharing.hashCode()));
            BigInteger most = BigInteger.valueOf(pieces.size()).shiftLeft(SecretPiece.NOISE_BITS);
            assertThat(most.add(BigInteger.ONE.shiftLeft(100)).bitLength()).isLessThanOrEqualTo(122);
            long[] ciphertext = random.longs(2 * LENGTH + 2).toArray();
            BigInteger error = product(
                            ciphertext,
                            IntStream.range(0, 2 * LENGTH)
                                    .mapToLong(i -> i % 2 == 0 ? secret[i / 2] : 0)
                                    .toArray())
                    .negate();
            for (SecretPiece piece : pieces) error = error.add(flooded(piece, ciphertext));
            assertThat(centred(error).abs()).isLessThanOrEqualTo(most);
        }
    }

    @Test
    void theNoiseFillsItsRangeAndDependsOnTheWholeMaskAlone() {
        SecretPiece piece = new Replication(2, 3)
                .split(LENGTH, i -> secret[i], TestKeys.random(2))
                .getLast();
        long[] ciphertext = random.longs(2 * LENGTH + 2).toArray();
        Set<BigInteger> noises = new HashSet<>();
        int[] ones = new int[SecretPiece.NOISE_BITS + 1];
        for (int bit = 0; bit < 128 * LENGTH; bit++) {
            ciphertext[bit / 64] ^= 1L << bit;
            BigInteger noise = centred(flooded(piece, ciphertext).subtract(product(ciphertext, piece.revealWords())));
            assertThat(noise.bitLength()).isLessThanOrEqualTo(SecretPiece.NOISE_BITS);
            for (int i = 0; i < ones.length; i++) ones[i] += noise.testBit(i) ? 1 : 0;
            noises.add(noise);
        }
        assertThat(noises).hasSize(128 * LENGTH);
        assertThat(IntStream.of(ones)).allMatch(count -> Math.abs(count - 64 * LENGTH) < 100);

        BigInteger before = flooded(piece, ciphertext);
        ciphertext[2 * LENGTH + 1]++;
        assertThat(flooded(piece, ciphertext)).isEqualTo(before);
    }

    @Test
    void eachPieceHasItsOwnNoiseAndLooksNothingLikeTheSecret() {
        List<SecretPiece> pieces = new Replication(4, 7).split(LENGTH, i -> secret[i], TestKeys.random(3));
        long[] zeros = new long[2 * LENGTH + 2];
        assertThat(pieces.stream().map(piece -> flooded(piece, zeros)))
                .hasSize(35)
                .doesNotHaveDuplicates();
        for (SecretPiece piece : pieces) {
            int ones = 0;
            for (long word : piece.revealWords()) ones += Long.bitCount(word);
            assertThat(ones).isBetween(64 * LENGTH - 100, 64 * LENGTH + 100);
        }
    }

    private static BigInteger flooded(SecretPiece piece, long[] ciphertext) {
        Bits128 word = piece.flooded(ciphertext, SecretPiece.maskHash(ciphertext));
        return word(new long[] {word.low(), word.high()}, 0);
    }

    private static BigInteger product(long[] ciphertext, long[] words) {
        return IntStream.range(0, LENGTH)
                .mapToObj(i -> word(ciphertext, i).multiply(word(words, i)))
                .reduce(BigInteger.ZERO, BigInteger::add);
    }

    private static BigInteger word(long[] words, int index) {
        return BigInteger.valueOf(words[2 * index + 1])
                .shiftLeft(64)
                .add(new BigInteger(Long.toUnsignedString(words[2 * index])));
    }

    private static BigInteger centred(BigInteger value) {
        return value.add(MODULUS.shiftRight(1)).mod(MODULUS).subtract(MODULUS.shiftRight(1));
    }
}
