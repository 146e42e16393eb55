package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** A program as the words that the CUDA kernels read. scan_rows.cu and scan_expand.cu give the layouts. */
final class ScanCode {
    /** A partner's leaf has one more than the partner's number above so many bits, as scan_rows.cu expects. */
    private static final int LEAF_BITS = 20;

    private final ScanProgram program;
    private final IntStream.Builder words = IntStream.builder();

    /** The kernel's number for each register. The most used come first, since those stay in shared memory. */
    private final int[] numbers;

    private final Map<HiddenBits.Scaled, Integer> hidden = new HashMap<>();

    private ScanCode(ScanProgram program) {
        this.program = program;
        Objects.checkIndex(program.leaves().size() + program.joinedLeaves(), 1L << LEAF_BITS);
        Objects.checkIndex(program.partners() + 1, 1 << (Integer.SIZE - 1 - LEAF_BITS));
        program.hiddenLeaves().forEach(leaf -> hidden.put(leaf, ~hidden.size()));
        long[] uses = new long[program.registers()];
        for (ScanStep step : program.steps()) {
            if (step instanceof ScanStep.Product product) {
                uses[product.to()]++;
                for (LinearForm.Shifted term :
                        product.low().plus(product.high()).terms()) {
                    if (term.register() != LinearForm.ONE) uses[term.register()]++;
                }
            }
        }
        List<Integer> byUse = IntStream.range(0, uses.length)
                .boxed()
                .sorted(Comparator.comparingLong(register -> -uses[register]))
                .toList();
        numbers = new int[uses.length];
        for (int i = 0; i < numbers.length; i++) numbers[byUse.get(i)] = i + 1;
    }

    static int[] steps(ScanProgram program) {
        ScanCode code = new ScanCode(program);
        for (ScanStep step : program.steps()) {
            switch (step) {
                case ScanStep.Product product -> code.product(product);
                case ScanStep.Emit emit -> {
                    code.words.add(0).add(emit.output());
                    code.form(code.terms(emit.value()));
                }
            }
        }
        return code.words.build().toArray();
    }

    /** Where each leaf's summands start, then where the last leaf's end, and then the summands. */
    static int[] roots(List<Leaf> leaves) {
        IntStream.Builder starts = IntStream.builder(), summands = IntStream.builder();
        int at = leaves.size() + 1;
        for (Leaf leaf : leaves) {
            starts.add(at);
            at += 3 * leaf.planes().size();
            for (Leaf.Raised summand : leaf.planes()) {
                summands.add(summand.plane()).add(summand.raise()).add(summand.negative() ? -1 : 1);
            }
        }
        return IntStream.concat(starts.add(at).build(), summands.build()).toArray();
    }

    private void product(ScanStep.Product product) {
        List<Integer> low = terms(product.low()), difference = terms(product.high());
        for (Integer term : low) {
            if (!difference.remove(/* element */ term)) difference.add(term ^ N);
        }
        Gadget gadget = product.gadget();
        int scales = 0;
        for (int level = 0; level < gadget.levels(); level++) scales |= gadget.scale(level) << (Byte.SIZE * level);
        boolean clear = difference.stream().allMatch(term -> term < 2 * N);
        words.add(gadget.levels()).add(numbers[product.to()]).add(clear ? 1 : 0).add(scales);
        form(difference);
        form(low);
        words.add(product.by().size());
        for (Selector selector : product.by()) {
            words.add(exponent(selector.shift(), selector.negative()));
            int partner = selector.joined() ? (program.partnerOf(selector) + 1) << LEAF_BITS : 0;
            for (int level = 0; level < gadget.levels(); level++) {
                words.add(
                        selector.hidden()
                                ? Objects.requireNonNull(hidden.get(selector.hiddenLeaf(gadget, level)))
                                : partner + selector.leaves().get(level));
            }
        }
    }

    private List<Integer> terms(LinearForm form) {
        List<Integer> terms = new ArrayList<>();
        for (LinearForm.Shifted term : form.terms()) {
            int number = term.register() == LinearForm.ONE ? 0 : numbers[term.register()];
            terms.add(Math.multiplyExact(2 * N, number) + exponent(term.shift(), term.negative()));
        }
        return terms;
    }

    private void form(List<Integer> terms) {
        words.add(terms.size());
        terms.forEach(words::add);
    }

    private static int exponent(int shift, boolean negative) {
        return negative ? shift + N : shift;
    }
}
