package dev.gyre.sql.query.model;

import java.util.ArrayList;
import java.util.List;

/**
 * A trained model, as its file has it. A regressor has one score and no labels. A classifier has a score for each label,
 * and gives the first label that has the highest.
 *
 * @param arguments each one's name, which is empty unless it is an input by itself, as a data frame's columns are
 * @param labels all {@code BigInteger}s or all {@code String}s
 */
record Model(List<String> arguments, List<Feature> features, List<Score> scores, List<?> labels) {
    /** A constant, plus a weight times each feature if it has weights, plus a leaf of each tree. */
    record Score(double constant, List<Double> weights, List<Tree> trees) {
        static Score of(double constant) {
            return new Score(constant, List.of(), List.of());
        }
    }

    sealed interface Tree {}

    /** @param values what it adds to each score */
    record Leaf(List<Double> values) implements Tree {}

    /** @param missingPasses whether a missing value goes to {@code yes}, whatever the comparison says of NaN */
    record Split(int feature, Mode mode, float threshold, boolean missingPasses, Tree yes, Tree no) implements Tree {
        /** This split, and those behind its {@code no} that share its {@code yes}: a test for any of several categories. */
        @SuppressWarnings("ReferenceEquality") // The same node, where equals would walk two trees.
        List<Split> alternatives() {
            List<Split> chain = new ArrayList<>(List.of(this));
            while (chain.getLast().no() instanceof Split next && next.yes() == yes) {
                chain.add(next);
            }
            return chain;
        }

        /** Where a value goes that passes none of the {@link #alternatives}. */
        Tree otherwise() {
            return alternatives().getLast().no();
        }
    }

    /** For which values a split goes to {@code yes}: those under its threshold, at it, and over it. */
    enum Mode {
        BRANCH_LEQ(true, true, false),
        BRANCH_LT(true, false, false),
        BRANCH_GTE(false, true, true),
        BRANCH_GT(false, false, true),
        BRANCH_EQ(false, true, false),
        BRANCH_NEQ(true, false, true);

        private final boolean under;
        private final boolean at;
        private final boolean over;

        Mode(boolean under, boolean at, boolean over) {
            this.under = under;
            this.at = at;
            this.over = over;
        }

        boolean passes(double value, double threshold) {
            return value < threshold ? under : value > threshold ? over : value == threshold ? at : under && over;
        }
    }

    @Override
    public String toString() {
        return "a model of " + arguments.size() + " arguments";
    }
}
