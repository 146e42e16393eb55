package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DigitBiasTest {
    @SuppressWarnings("ArrayRecordComponent")
    private record Both(DigitBias bias, double[] digits) {}

    @Test
    void followsEveryDigitAlsoRoundTheEnd() {
        Random random = new Random(3);
        for (int round = 0; round < 50; round++) {
            double[] spike = new double[N], flat = new double[N];
            spike[26] = 5;
            Arrays.fill(flat, 1);
            List<Both> made =
                    new ArrayList<>(List.of(new Both(DigitBias.at(26, 5), spike), new Both(DigitBias.flat(1), flat)));
            for (int step = 0; step < 12; step++) {
                Both a = made.get(random.nextInt(made.size())), b = made.get(random.nextInt(made.size()));
                int shift = List.of(0, 1, N - 26, N - 1).get(random.nextInt(4)), size = random.nextInt(3);
                boolean choice = random.nextInt(3) == 0;
                double[] digits = new double[N];
                Arrays.setAll(
                        digits,
                        j -> choice
                                ? Math.max(a.digits[j], b.digits[j])
                                : a.digits[j] + size * b.digits[Math.floorMod(j - shift, N)]);
                made.add(new Both(choice ? a.bias.or(b.bias) : a.bias.plus(b.bias, shift, size), digits));
                assertThat(made.getLast().bias.largest())
                        .isEqualTo(Arrays.stream(digits).max().orElseThrow());
            }
        }
    }
}
