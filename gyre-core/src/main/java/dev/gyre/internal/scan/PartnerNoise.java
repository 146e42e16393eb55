package dev.gyre.internal.scan;

import dev.gyre.tfhe.scan.JoinedLeaves;
import dev.gyre.tfhe.scan.Leaf;
import dev.gyre.tfhe.scan.LinearForm;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanStep;
import dev.gyre.tfhe.scan.Selector;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What it means for a program's noise that any number of rows may share a partner, and so its leaves. Each plane of each
 * partner has a <em>share</em> of a row's variance: what the leaves add in all the products that read that plane.
 */
final class PartnerNoise {
    private final ScanProgram program;

    /** For each partner, the number of its first plane's share, and then the number of shares. */
    private final int[] starts;

    PartnerNoise(ScanProgram program) {
        this.program = program;
        starts = new int[program.partners() + 1];
        int partner = 0;
        for (JoinedLeaves table : program.joined()) {
            for (int i = 0; i < table.partners(); i++, partner++)
                starts[partner + 1] = starts[partner] + table.planes();
        }
    }

    /** The shares that a product's leaves have, if they add this variance; none if they are the row's own. */
    double[] shares(ScanStep.Product product, double variance) {
        double[] shares = new double[product.by().stream().anyMatch(Selector::joined) ? starts[starts.length - 1] : 0];
        for (Selector selector : product.by()) {
            for (int level = 0; selector.joined() && level < product.gadget().levels(); level++) {
                for (Leaf.Raised raised : program.leaf(selector, level).planes()) {
                    shares[starts[program.partnerOf(selector)] + raised.plane()] = variance;
                }
            }
        }
        return shares;
    }

    /** The most that one Gaussian can carry of such shares. Different partners may be the same stored row. */
    double peak(double[] shares) {
        return IntStream.range(0, shares.length == 0 ? 0 : program.partners())
                .mapToDouble(partner -> Arrays.stream(shares, starts[partner], starts[partner + 1])
                        .max()
                        .orElse(0))
                .sum();
    }

    /**
     * Whether all that multiplies a partner's leaf is sure to have a mask of the row's own, or to be zero. That is so if the
     * clear 1 is only ever multiplied by the row's own encrypted numbers, but for one choice by an own bit between 1 - u and
     * such a product u. Other products' masks can cancel, but the mask of that choice cannot without taking the 1 with it.
     */
    boolean masksAreOwn(Set<Integer> clearPlanes) {
        List<ScanStep.Product> products = program.steps().stream()
                .filter(ScanStep.Product.class::isInstance)
                .map(ScanStep.Product.class::cast)
                .toList();
        for (int index = 0; index < products.size(); index++) {
            ScanStep.Product product = products.get(index);
            List<LinearForm.Shifted> terms = product.low().plus(product.high()).terms();
            if (terms.stream().noneMatch(PartnerNoise::isOne)) continue;
            boolean multiple = product.low().terms().isEmpty() && terms.stream().allMatch(PartnerNoise::isOne);
            if (!product.by().stream().allMatch(selector -> isOwn(selector, clearPlanes))
                    || !(multiple || (index == 1 && isMaskedOne(product, products.getFirst())))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isMaskedOne(ScanStep.Product choice, ScanStep.Product u) {
        LinearForm one = LinearForm.of(LinearForm.ONE);
        return u.high().equals(one)
                && choice.low().equals(one.plus(LinearForm.of(u.to(), 0, true)))
                && choice.high().equals(LinearForm.of(u.to()));
    }

    private static boolean isOne(LinearForm.Shifted term) {
        return term.register() == LinearForm.ONE;
    }

    private boolean isOwn(Selector selector, Set<Integer> clearPlanes) {
        return !selector.hidden()
                && !selector.joined()
                && program.leaf(selector, 0).planes().stream()
                        .noneMatch(raised -> clearPlanes.contains(raised.plane()));
    }
}
