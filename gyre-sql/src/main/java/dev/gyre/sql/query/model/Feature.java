package dev.gyre.sql.query.model;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of a model's arguments, after the scalers and imputers that come before the estimator. No step changes the order
 * of values other than by reversing it.
 */
record Feature(int argument, List<Step> steps) {
    static final MathContext PRECISION = new MathContext(100);

    enum Kind {
        ADD,
        MULTIPLY,
        DIVIDE,
        /** Stands in for a missing value. */
        IMPUTE
    }

    record Step(Kind kind, float by) {}

    Feature then(Kind kind, float by) {
        Unusable.require(Float.isFinite(by), "a scaler or an imputer has a value that is not finite");
        if (by == 0 && (kind == Kind.MULTIPLY || kind == Kind.DIVIDE)) {
            throw Unusable.unsupported("a scale of zero");
        }
        return new Feature(
                argument,
                Stream.concat(steps.stream(), Stream.of(new Step(kind, by))).toList());
    }

    /** What ONNX Runtime computes, which rounds after each step. NaN is the missing value. */
    float of(float value) {
        for (Step step : steps) {
            value = switch (step.kind()) {
                case ADD -> value + step.by();
                case MULTIPLY -> value * step.by();
                case DIVIDE -> value / step.by();
                case IMPUTE -> Float.isNaN(value) ? step.by() : value;
            };
        }
        return value;
    }

    /** The same for a value that is present, with no rounding to float32. */
    BigDecimal of(BigDecimal value) {
        for (Step step : steps) {
            BigDecimal by = new BigDecimal(step.by());
            value = switch (step.kind()) {
                case ADD -> value.add(by, PRECISION);
                case MULTIPLY -> value.multiply(by, PRECISION);
                case DIVIDE -> value.divide(by, PRECISION);
                case IMPUTE -> value;
            };
        }
        return value;
    }
}
