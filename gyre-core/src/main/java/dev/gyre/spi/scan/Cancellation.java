package dev.gyre.spi.scan;

import static java.util.Objects.requireNonNull;

import dev.gyre.spi.scan.ProductGraph.Mix;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds choices that cancel. Two choices by one bit whose sides differ by the same value add the same ciphertext to their low
 * sides, so their difference is exactly that of the low sides, which may be clear. The gate on noise would take it for a new
 * ciphertext, with a rounding error of its own, unless it is written as what it is.
 */
final class Cancellation {
    /** A bit times a difference, which has no common power of two and a positive first multiple. */
    private record Added(ColumnBit bit, Mix difference) {}

    private record Choice(Mix low, Added added, BigInteger multiple) {}

    /** By node. */
    private final Map<Integer, Choice> choices = new HashMap<>();

    void add(int node, ProductGraph.Select select) {
        Mix difference = select.high().minus(select.low());
        if (difference.equals(Mix.ZERO)) return;
        BigInteger first = difference.multiples().firstEntry().getValue();
        int shift = difference.multiples().values().stream()
                .mapToInt(BigInteger::getLowestSetBit)
                .min()
                .orElseThrow();
        // The digits of a ciphertext move with its shifts. Those of clear multiples can also add up.
        BigInteger multiple = difference.multiples().lastKey() == Mix.CLEAR_ONE
                ? first
                : BigInteger.valueOf(first.signum()).shiftLeft(shift);
        choices.put(node, new Choice(select.low(), new Added(select.bit(), difference.over(multiple)), multiple));
    }

    /** The same value, with the low sides in the place of any choices that cancel. */
    Mix reduced(Mix value) {
        while (value.multiples().size() > 1) {
            Map<Added, BigInteger> sums = new HashMap<>();
            List<Integer> nodes = new ArrayList<>();
            value.multiples().forEach((node, multiple) -> {
                Choice choice = choices.get(node);
                if (choice != null) {
                    sums.merge(choice.added(), multiple.multiply(choice.multiple()), BigInteger::add);
                    nodes.add(node);
                }
            });
            if (!sums.containsValue(BigInteger.ZERO)) break;
            Mix before = value;
            for (int node : nodes) {
                Choice choice = requireNonNull(choices.get(node));
                if (BigInteger.ZERO.equals(sums.get(choice.added()))) {
                    value = value.plus(choice.low()
                            .minus(Mix.of(node))
                            .times(requireNonNull(before.multiples().get(node))));
                }
            }
        }
        return value;
    }
}
