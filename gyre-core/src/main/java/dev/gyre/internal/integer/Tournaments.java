package dev.gyre.internal.integer;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;

/** Minimum, maximum, any and all across one or more rows. A row may count twice, so parts overlap and need no padding. */
public final class Tournaments {
    private Tournaments() {}

    public static Word best(Word column, long rows, BinaryOperator<Word> better) {
        Word best = column;
        for (long left = rows; left > 1; left = Math.ceilDiv(left, 2)) {
            long half = Math.ceilDiv(left, 2);
            best = better.apply(best.slice(0, half), best.slice(left - half, half));
        }
        return best;
    }

    public static Block all(Circuit circuit, Block column, long rows) {
        Block all = column;
        for (long left = rows; left > 1; left = Math.ceilDiv(left, Circuit.MAX_NOISE)) {
            long part = Math.ceilDiv(left, Circuit.MAX_NOISE);
            List<Block> parts = new ArrayList<>();
            for (long first = 0; first < left; first += part) {
                parts.add(all.slice(Math.min(first, left - part), part));
            }
            all = Conjunction.all(circuit, parts);
        }
        return all;
    }
}
