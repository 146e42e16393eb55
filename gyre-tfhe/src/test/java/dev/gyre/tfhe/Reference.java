package dev.gyre.tfhe;

import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * Keyswitch and bootstrap by their definitions, in exact arithmetic: the oracle for the kernels. It
 * reproduces TFHE-rs's published test vectors bit for bit.
 */
public final class Reference {
    private Reference() {}

    /** The keyswitch of each LWE ciphertext, without the modulus switch's correction. */
    public static long[][] keyswitch(KeyswitchKey key, long[]... inputs) {
        return keyswitch(key.rows(), key.decomposition(), inputs);
    }

    /** The same for rows of any shape: an input's body goes to the constant term. */
    public static long[][] keyswitch(SeededRows rows, Decomposition decomposition, long[]... inputs) {
        int levels = decomposition.levels();
        int dimension = rows.count() / levels;
        long[][] outputs = new long[inputs.length][rows.shape().words()];
        long[] digits = new long[levels];
        for (int i = 0; i < dimension; i++) {
            long[][] levelRows = new long[levels][];
            for (int j = 0; j < levels; j++) {
                levelRows[j] = rows.expand(i * levels + j, 1);
            }
            for (int c = 0; c < inputs.length; c++) {
                decomposition.decompose(inputs[c][i], digits);
                for (int j = 0; j < levels; j++) {
                    Polynomials.add(outputs[c], 0, -digits[j], levelRows[j]);
                }
            }
        }
        for (int c = 0; c < inputs.length; c++) {
            outputs[c][rows.shape().maskWords()] += inputs[c][dimension];
        }
        return outputs;
    }

    /** A copy of a keyswitched ciphertext for which only plain rounding remains. */
    public static long[] corrected(long[] lwe, ModulusSwitch modulusSwitch, int polynomialSize) {
        long[] copy = lwe.clone();
        copy[copy.length - 1] += modulusSwitch.correction(lwe, polynomialSize);
        return copy;
    }

    /** The polynomial of a table with {@code inputs} boxes, shifted down by half a box. */
    public static long[] table(int polynomialSize, int inputs, IntToLongFunction value) {
        int box = polynomialSize / inputs;
        long[] boxes = new long[polynomialSize];
        Arrays.setAll(boxes, j -> Encoding.encode(value.applyAsLong(j / box)));
        return Polynomials.rotate(boxes, polynomialSize, -box / 2);
    }

    /** The GLWE encryption of the table times X^-p, where p is the phase after plain rounding. */
    public static long[] blindRotate(BootstrapKey key, long[] lwe, long[] table) {
        GlweShape shape = key.shape();
        int size = shape.polynomialSize();
        int n = key.inputDimension();
        long[] accumulator = new long[shape.words()];
        System.arraycopy(table, 0, accumulator, shape.maskWords(), size);
        accumulator = Polynomials.rotate(accumulator, size, -ModulusSwitch.round(lwe[n], size));
        for (int step = 0; step < n / key.groupSize(); step++) {
            if (key.groupSize() == 1) {
                long[] change = Polynomials.rotate(accumulator, size, ModulusSwitch.round(lwe[step], size));
                Polynomials.add(change, 0, -1, accumulator);
                Polynomials.add(accumulator, 0, 1, externalProduct(key, key.ggsw(step), change));
            } else {
                accumulator = externalProduct(key, groupGgsw(key, lwe, step), accumulator);
            }
        }
        return accumulator;
    }

    /** The LWE encryption of one coefficient of a GLWE's plaintext. */
    public static long[] extract(long[] glwe, GlweShape shape, int coefficient) {
        int size = shape.polynomialSize();
        long[] lwe = new long[shape.maskWords() + 1];
        for (int i = 0; i < shape.maskWords(); i++) {
            int j = i % size;
            lwe[i] = j <= coefficient ? glwe[i - j + coefficient - j] : -glwe[i - j + size + coefficient - j];
        }
        lwe[shape.maskWords()] = glwe[shape.maskWords() + coefficient];
        return lwe;
    }

    /** Keyswitch, modulus switch and blind rotation of a block: a GLWE to extract outputs from. */
    public static long[] bootstrap(EvaluationKeys keys, long[] block, IntToLongFunction table) {
        int size = keys.parameters().glwe().polynomialSize();
        long[] switched = keyswitch(keys.keyswitch(), block)[0];
        return blindRotate(
                keys.bootstrap(),
                corrected(switched, keys.keyswitch().modulusSwitch(), size),
                table(size, Encoding.TABLE_SIZE, table));
    }

    /** The position in [0, 2N) by which a blind rotation turns, found with the secret. */
    public static int position(BinarySecret secret, int groupSize, long[] lwe, int polynomialSize) {
        int position = ModulusSwitch.round(lwe[secret.length()], polynomialSize);
        for (int first = 0; first < secret.length(); first += groupSize) {
            long sum = 0;
            for (int i = first; i < first + groupSize; i++) {
                sum += secret.bit(i) * lwe[i];
            }
            position -= ModulusSwitch.round(sum, polynomialSize);
        }
        return position & (2 * polynomialSize - 1);
    }

    /** The sum over u of X^e GGSW_u, where e rounds the sum of the mask words that u selects. */
    private static long[] groupGgsw(BootstrapKey key, long[] lwe, int group) {
        int g = key.groupSize();
        int size = key.shape().polynomialSize();
        long[] total = new long[key.rowsPerGgsw() * key.shape().words()];
        for (int u = 0; u < 1 << g; u++) {
            long sum = 0;
            for (int b = 0; b < g; b++) {
                sum += ((u >> (g - 1 - b)) & 1) * lwe[group * g + b];
            }
            long[] ggsw = key.ggsw((group << g) + u);
            Polynomials.add(total, 0, 1, Polynomials.rotate(ggsw, size, ModulusSwitch.round(sum, size)));
        }
        return total;
    }

    private static long[] externalProduct(BootstrapKey key, long[] ggsw, long[] glwe) {
        GlweShape shape = key.shape();
        int size = shape.polynomialSize();
        long[] product = new long[shape.words()];
        for (int p = 0; p <= shape.k(); p++) {
            long[][] digits = decompose(key.decomposition(), glwe, p * size, size);
            for (int j = 0; j < digits.length; j++) {
                int row = (j * (shape.k() + 1) + p) * shape.words();
                for (int at = 0; at < shape.words(); at += size) {
                    long[] factor = Arrays.copyOfRange(ggsw, row + at, row + at + size);
                    Polynomials.add(product, at, 1, Polynomials.multiply(digits[j], factor));
                }
            }
        }
        return product;
    }

    /** A polynomial of digits for each level. */
    private static long[][] decompose(Decomposition decomposition, long[] words, int from, int size) {
        long[][] polynomials = new long[decomposition.levels()][size];
        long[] digits = new long[decomposition.levels()];
        for (int c = 0; c < size; c++) {
            decomposition.decompose(words[from + c], digits);
            for (int j = 0; j < digits.length; j++) {
                polynomials[j][c] = digits[j];
            }
        }
        return polynomials;
    }
}
