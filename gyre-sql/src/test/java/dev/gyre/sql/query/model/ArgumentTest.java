package dev.gyre.sql.query.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.model.Feature.Kind;
import dev.gyre.sql.query.model.Model.Mode;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArgumentTest {
    /** Above 2^24, and after a scaler, many neighbours are one float32, so a threshold on the integer is not the threshold. */
    @ParameterizedTest
    @EnumSource
    void aSplitGoesAsItDoesInFloat32(Mode mode) {
        Random random = new Random(mode.name().hashCode());
        Model.Leaf leaf = new Model.Leaf(List.of());
        for (int trial = 0; trial < 40; trial++) {
            long centre = random.nextInt() >> random.nextInt(3, 31);
            int places = random.nextInt(4);
            float offset = (float) random.nextGaussian(0, 100), scale = (float) random.nextGaussian();
            Feature feature = new Feature(0, Feature.Element.FLOAT, List.of())
                    .then(Kind.ADD, offset)
                    .then(Kind.MULTIPLY, scale);
            float threshold = (Float.parseFloat(centre + "e-" + places) + offset) * scale;
            boolean missingPasses = random.nextBoolean();
            Expr x = new Exprs()
                    .input(0, new Expr.Traits(Range.of(Integer.MIN_VALUE, Integer.MAX_VALUE), true, false, true));
            Formula test = Formula.of(List.of(new Argument(x, BigInteger.TEN.pow(places))
                    .passes(feature, new Model.Split(0, mode, threshold, missingPasses, leaf, leaf))));
            for (long n = centre - 70; n <= centre + 70; n++) {
                BigInteger digits = BigInteger.valueOf(n);
                float value = (Float.parseFloat(n + "e-" + places) + offset) * scale;
                assertThat(test.evaluate(_ -> digits)).containsExactly(Values.of(holds(mode, value, threshold)));
            }
            assertThat(test.evaluate(_ -> null))
                    .containsExactly(Values.of(missingPasses || holds(mode, Float.NaN, threshold)));
        }
    }

    private static boolean holds(Mode mode, float value, float threshold) {
        return switch (mode) {
            case BRANCH_LEQ -> value <= threshold;
            case BRANCH_LT -> value < threshold;
            case BRANCH_GTE -> value >= threshold;
            case BRANCH_GT -> value > threshold;
            case BRANCH_EQ -> value == threshold;
            case BRANCH_NEQ -> value != threshold;
        };
    }
}
