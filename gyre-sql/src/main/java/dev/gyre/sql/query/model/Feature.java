package dev.gyre.sql.query.model;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of a model's arguments, after the scalers and imputers that come before the estimator. No step changes the order
 * of values other than by reversing it.
 *
 * @param input the type in which the model takes the argument
 */
record Feature(int argument, Element input, List<Step> steps) {
    static final MathContext PRECISION = new MathContext(100);

    /** A type of ONNX's. An operator takes an integer as its nearest float32, unless it was cast to a double. */
    enum Element {
        INTEGER,
        FLOAT,
        DOUBLE
    }

    enum Kind {
        ADD,
        MULTIPLY,
        DIVIDE,
        /** Stands in for a missing value. */
        IMPUTE,
        CAST
    }

    record Step(Kind kind, double by, Element result) {}

    Element type() {
        return steps.isEmpty() ? input : steps.getLast().result();
    }

    Feature then(Kind kind, double by) {
        if (by == 0 && (kind == Kind.MULTIPLY || kind == Kind.DIVIDE)) {
            throw Unusable.unsupported("a scale of zero");
        }
        return then(new Step(kind, by, type() == Element.DOUBLE ? Element.DOUBLE : Element.FLOAT));
    }

    Feature as(Element type) {
        if (type == Element.INTEGER
                && (input != Element.INTEGER || steps.stream().anyMatch(step -> step.kind() != Kind.CAST))) {
            // skl2onnx does so to a data frame's other columns if the first holds integers.
            throw Unusable.unsupported(
                    "a Cast that cuts fractions off its inputs (export it with float32 for every column)");
        }
        if (type == type() || type == Element.INTEGER) {
            return this;
        }
        return type() == Element.INTEGER && type == Element.DOUBLE
                ? new Feature(argument, type, steps)
                : then(new Step(Kind.CAST, 0, type));
    }

    private Feature then(Step step) {
        Unusable.limit("steps before its estimator", steps.size() + 1L, OnnxGraph.MAX_CHAIN);
        return new Feature(
                argument, input, Stream.concat(steps.stream(), Stream.of(step)).toList());
    }

    /** What ONNX Runtime computes of an argument. */
    double rounded(BigDecimal value) {
        return after(input == Element.DOUBLE ? value.doubleValue() : value.floatValue());
    }

    /** What it computes of the missing value, which is NaN. */
    double absent() {
        return after(Double.NaN);
    }

    /** A double has over twice the digits of a float32, so to round its result is to compute in float32. */
    private double after(double value) {
        for (Step step : steps) {
            double result = switch (step.kind()) {
                case ADD -> value + step.by();
                case MULTIPLY -> value * step.by();
                case DIVIDE -> value / step.by();
                case IMPUTE -> Double.isNaN(value) ? step.by() : value;
                case CAST -> value;
            };
            value = step.result() == Element.DOUBLE ? result : (float) result;
        }
        return value;
    }

    /** The same for a value that is present, with no rounding. */
    BigDecimal of(BigDecimal value) {
        for (Step step : steps) {
            BigDecimal by = new BigDecimal(step.by());
            value = switch (step.kind()) {
                case ADD -> value.add(by, PRECISION);
                case MULTIPLY -> value.multiply(by, PRECISION);
                case DIVIDE -> value.divide(by, PRECISION);
                case IMPUTE, CAST -> value;
            };
        }
        return value;
    }
}
