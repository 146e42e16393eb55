package dev.gyre.tfhe.share;

import dev.gyre.tfhe.Keystream;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.f128.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Replicated sharing of the secret of 128-bit ciphertexts. The secret is a sum of random pieces modulo 2^128, one for each set of
 * {@code threshold - 1} parties, and every party outside that set holds the piece. So any {@code threshold} parties have
 * all pieces between them, and fewer lack one.
 */
public record Replication(int threshold, int parties) {
    /** Seven have up to 35 pieces. The noise of the 70 that eight can have would spoil a value. */
    public static final int MAX_PARTIES = 7;

    public Replication {
        if (!isValid(threshold, parties)) {
            throw new IllegalArgumentException("no key is shared as " + threshold + " of " + parties);
        }
    }

    public static boolean isValid(int threshold, int parties) {
        return parties >= 2 && parties <= MAX_PARTIES && threshold >= 1 && threshold <= parties;
    }

    public int pieces() {
        return sets().size();
    }

    /** The numbers of the pieces that a party holds, in order. Parties count from 1. */
    public List<Integer> heldBy(int party) {
        List<Integer> sets = sets();
        return IntStream.range(0, sets.size())
                .filter(piece -> (sets.get(piece) >> (party - 1) & 1) == 0)
                .boxed()
                .toList();
    }

    /** All the pieces of a secret. Simulated ciphertexts have no mask, and so a secret of none. */
    public List<SecretPiece> split(int length, IntToLongFunction secret, SecretRandom random) {
        Keystream stream = random.stream();
        long[] rest = new long[2 * length];
        for (int i = 0; i < length; i++) rest[2 * i] = secret.applyAsLong(i);
        List<SecretPiece> pieces = new ArrayList<>();
        for (int left = pieces(); left > 1; left--) {
            long[] words = new long[rest.length];
            stream.nextWords(words, 0, words.length);
            for (int at = 0; at < rest.length; at += 2) Words.subtract(rest, at, words[at], words[at + 1]);
            pieces.add(new SecretPiece(words, stream.nextBytes(SecretPiece.KEY_BYTES)));
        }
        pieces.add(new SecretPiece(rest, stream.nextBytes(SecretPiece.KEY_BYTES)));
        return pieces;
    }

    /** For each piece, the parties that lack it, a bit each. */
    private List<Integer> sets() {
        return IntStream.range(0, 1 << parties)
                .filter(set -> Integer.bitCount(set) == threshold - 1)
                .boxed()
                .toList();
    }
}
