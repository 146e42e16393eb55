package dev.gyre.runtime.plan;

import java.util.List;

/**
 * A loop's induction variable, or a parameter that {@link Arguments} gives. It is only a name, compared by identity:
 * its value belongs to each execution.
 */
public final class Variable extends Scalar {
    private final String name;

    private Variable(String name) {
        super(_ -> 0, List.of());
        this.name = name;
    }

    /** A new variable. The name is for messages. */
    public static Variable named(String name) {
        return new Variable(name);
    }

    @Override
    long evaluate(Frame frame) {
        return frame.lookUp(this);
    }

    @Override
    public String toString() {
        return "variable '" + name + "'";
    }
}
