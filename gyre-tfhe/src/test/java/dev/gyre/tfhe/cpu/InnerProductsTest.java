package dev.gyre.tfhe.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InnerProductsTest {
    /** Small integers leave nothing to round, in whatever order they are added. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void areExactOnIntegersBeforeAndAfterTheWarmUp(int lanes) {
        SplittableRandom random = new SplittableRandom(lanes);
        for (int length : new int[] {16, 48, 192}) {
            double[][] x = new double[4][];
            Arrays.setAll(
                    x, _ -> random.ints(length, -1000, 1000).asDoubleStream().toArray());
            long re = 0, im = 0;
            for (int i = 0; i < length; i++) {
                re += (long) (x[0][i] * x[2][i]) - (long) (x[1][i] * x[3][i]);
                im += (long) (x[0][i] * x[3][i]) + (long) (x[1][i] * x[2][i]);
            }
            for (VectorPath path : List.of(VectorPath.cold(lanes), VectorPath.Work.BOOTSTRAP.forced(lanes))) {
                double[] sum = {1, 1};
                new InnerProducts(path).multiply(x[0], x[1], x[2], x[3], sum);
                assertThat(sum).containsExactly((double) re, (double) im);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void refuseRaggedAndShortArrays(int lanes) {
        InnerProducts products = InnerProducts.withLanes(lanes);
        double[] ragged = new double[24], whole = new double[32], sum = new double[2];
        assertThatIllegalArgumentException()
                .isThrownBy(() -> products.multiply(ragged, ragged, ragged, ragged, sum))
                .withMessageContaining("multiple of 16");
        assertThatIndexOutOfBoundsException().isThrownBy(() -> products.multiply(whole, whole, whole, ragged, sum));
    }
}
