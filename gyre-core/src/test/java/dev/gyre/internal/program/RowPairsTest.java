package dev.gyre.internal.program;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RowPairsTest {
    /** A network that is right for all zeros and ones is right for all values. */
    @Test
    void everyInputOfZerosAndOnesComesOutInOrder() {
        for (int rows = 0; rows <= 9; rows++) {
            for (int k = 0; k <= rows + 1; k++) {
                List<RowPairs> rounds = RowPairs.best(rows, k);
                for (int bits = 0; bits < 1 << rows; bits++) {
                    int[] values = new int[rows];
                    for (int row = 0; row < rows; row++) {
                        values[row] = (bits >> row) & 1;
                    }
                    check(rounds, values, k);
                }
            }
        }
    }

    @Test
    void longerInputsComeOutInOrder() {
        Random random = new Random(1);
        for (int trial = 0; trial < 150; trial++) {
            int rows = random.nextInt(300);
            int k = random.nextInt(trial % 2 == 0 ? 20 : 310);
            check(RowPairs.best(rows, k), random.ints(rows).toArray(), k);
        }
    }

    private static void check(List<RowPairs> rounds, int[] values, int k) {
        int[] expected = Arrays.stream(values).sorted().limit(k).toArray();
        for (RowPairs round : rounds) {
            int[] before = values.clone();
            long count = 0;
            for (int first = 0; first < values.length; first++) {
                if (round.starts().test(first)) {
                    int second = (int) round.partner().applyAsLong(first);
                    values[first] = Math.min(before[first], before[second]);
                    values[second] = round.keepsBoth() ? Math.max(before[first], before[second]) : before[second];
                    count++;
                }
            }
            if (count != round.count()) {
                throw new AssertionError(count + " pairs, not " + round.count());
            }
        }
        assertThat(Arrays.copyOf(values, expected.length)).isEqualTo(expected);
    }
}
