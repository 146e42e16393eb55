package dev.gyre.spi.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.spi.scan.ProductGraph.Factor;
import dev.gyre.spi.scan.ProductGraph.Mix;
import dev.gyre.spi.scan.ProductGraph.Operation;
import dev.gyre.tfhe.scan.Gadget;
import dev.gyre.tfhe.scan.JoinedLeaves;
import dev.gyre.tfhe.scan.Leaf;
import dev.gyre.tfhe.scan.LinearForm;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanStep;
import dev.gyre.tfhe.scan.Selector;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives a graph's products their registers, once, and then their gadgets and leaves for any precision. */
final class ScanAssembler {
    /** The most accumulators that a row may need at once. */
    static final int MAX_REGISTERS = 1_024;

    /** The most partners that a row may have, and the most leaves with theirs. A GPU's kernels can number few more. */
    private static final int MAX_PARTNERS = 2_000, MAX_LEAVES = 1_000_000;

    /** The scale of the second plane that a public key gives each bit. */
    private static final int COARSE_SCALE = 13;

    /** For the masked 1, whose noise and bias all later factors amplify. */
    private static final Gadget MASKING = Gadget.of(6, 13, 20, 26);

    /** How a factor is multiplied by. A digit is at most so many bits of a column, in one leaf for each level. */
    record Digits(Gadget gadget, int bits) {}

    /**
     * What trades speed against noise.
     *
     * @param choices the gadget of the products that choose by a bit
     * @param first for a factor that multiplies the clear 1
     * @param later for the other factors
     * @param own for the factors that have a setting to themselves, by their place in {@link #factors}
     */
    record Precision(Gadget choices, Digits first, Digits later, Map<Integer, Digits> own) {
        Precision with(int factor, Digits digits) {
            Map<Integer, Digits> more = new HashMap<>(own);
            more.put(factor, digits);
            return new Precision(choices, first, later, more);
        }
    }

    /** A program, and what each of its planes holds. */
    record Assembly(ScanProgram program, List<CompiledScan.Input> planes, List<CompiledScan.JoinedInputs> joined) {}

    private record Allocated(Operation operation, int register, List<LinearForm> operands) {}

    private final List<Allocated> steps = new ArrayList<>();
    private final Set<ColumnBit> tested = new HashSet<>();
    private final List<Operation> masking;
    private final int outputs;
    private final ScanRequest request;
    private int registers;

    ScanAssembler(ProductGraph graph, int outputs, ScanRequest request) {
        this.outputs = outputs;
        this.masking = graph.masking();
        this.request = request;
        List<Operation> operations = graph.operations();
        int[] lastRead = new int[operations.size()], register = new int[operations.size()];
        Arrays.fill(lastRead, -1);
        for (int at = operations.size() - 1; at >= 0; at--) {
            if (operations.get(at) instanceof ProductGraph.Output) lastRead[at] = at;
            if (lastRead[at] < 0) continue;
            for (int node : nodes(operations.get(at))) lastRead[node] = Math.max(lastRead[node], at);
        }
        BitSet taken = new BitSet();
        for (int at = 0; at < operations.size(); at++) {
            if (lastRead[at] < 0) continue;
            Operation operation = operations.get(at);
            List<LinearForm> forms = operation.operands().stream()
                    .map(mix -> form(mix, register))
                    .toList();
            for (int node : nodes(operation)) {
                if (lastRead[node] == at) taken.clear(register[node]);
            }
            if (!(operation instanceof ProductGraph.Output)) {
                register[at] = taken.nextClearBit(0);
                taken.set(register[at]);
                registers = Math.max(registers, register[at] + 1);
            }
            if (operation instanceof ProductGraph.Select select && !masking.contains(select)) tested.add(select.bit());
            if (operation instanceof ProductGraph.Agree agree) tested.add(agree.bit());
            steps.add(new Allocated(operation, register[at], forms));
        }
        if (registers > MAX_REGISTERS) {
            throw new Unscannable("a row would need more than " + MAX_REGISTERS + " accumulators at once");
        }
    }

    /** For each product with a factor, in order: whether it multiplies the clear 1. */
    List<Boolean> factors() {
        List<Boolean> first = new ArrayList<>();
        for (Allocated step : steps) {
            if (step.operation() instanceof ProductGraph.Scale scale)
                first.add(scale.value().equals(Mix.ONE));
        }
        return first;
    }

    Assembly assemble(Precision precision) {
        int factors = 0;
        Selectors leaves = new Selectors();
        List<ScanStep> program = new ArrayList<>(steps.size());
        for (Allocated step : steps) {
            LinearForm last = step.operands().getLast();
            program.add(
                    switch (step.operation()) {
                        case ProductGraph.Output output -> new ScanStep.Emit(output.output(), last);
                        case ProductGraph.Differ differ ->
                            new ScanStep.Product(
                                    step.register(),
                                    step.operands().getFirst(),
                                    last,
                                    List.of(
                                            leaves.bit(differ.hidden(), precision.choices(), false),
                                            leaves.bit(differ.bit(), precision.choices(), true)),
                                    precision.choices());
                        case ProductGraph.Agree agree ->
                            new ScanStep.Product(
                                    step.register(),
                                    step.operands().getFirst(),
                                    last,
                                    List.of(
                                            leaves.bit(agree.hidden(), precision.choices(), false),
                                            leaves.bit(agree.bit(), precision.choices(), false)),
                                    precision.choices());
                        case ProductGraph.Select select -> {
                            Gadget gadget = masking.contains(select) ? MASKING : precision.choices();
                            yield new ScanStep.Product(
                                    step.register(),
                                    step.operands().getFirst(),
                                    last,
                                    List.of(leaves.bit(select.bit(), gadget, false)),
                                    gadget);
                        }
                        case ProductGraph.Scale scale -> {
                            boolean first = scale.value().equals(Mix.ONE);
                            Digits digits = precision
                                    .own()
                                    .getOrDefault(factors++, first ? precision.first() : precision.later());
                            Gadget gadget = digits.gadget();
                            List<Selector> by = new ArrayList<>();
                            for (Factor factor : scale.by()) {
                                boolean shared = gadget.equals(precision.choices()) && isTested(factor.column());
                                by.addAll(leaves.selectors(factor, shared ? 1 : digits.bits(), gadget));
                            }
                            yield new ScanStep.Product(step.register(), LinearForm.ZERO, last, by, gadget);
                        }
                    });
        }
        List<JoinedLeaves> joined = new ArrayList<>();
        List<CompiledScan.JoinedInputs> inputs = new ArrayList<>();
        leaves.joined.forEach((table, own) -> {
            joined.add(new JoinedLeaves(
                    own.planes.size(),
                    List.copyOf(own.trees.keySet()),
                    request.joins().tables().get(table).partners()));
            inputs.add(new CompiledScan.JoinedInputs(table, List.copyOf(own.planes.keySet())));
        });
        Leaves own = leaves.own;
        var whole = new ScanProgram(
                own.planes.size(), List.copyOf(own.trees.keySet()), registers, outputs, program, joined);
        if (whole.partners() > MAX_PARTNERS || whole.leaves().size() + whole.joinedLeaves() > MAX_LEAVES) {
            throw new Unscannable("a row would read more than " + MAX_PARTNERS
                    + " rows of joined tables, or take more than " + MAX_LEAVES + " leaves");
        }
        return new Assembly(whole, List.copyOf(own.planes.keySet()), inputs);
    }

    /** Whether conditions need every bit of a column, so that a factor can use their leaves. */
    private boolean isTested(ScanColumn column) {
        for (int bit = 0; bit < column.bits(); bit++) {
            if (!tested.contains(column.bit(bit))) return false;
        }
        return true;
    }

    private static List<Integer> nodes(Operation operation) {
        List<Integer> nodes = new ArrayList<>();
        operation
                .operands()
                .forEach(mix -> nodes.addAll(mix.multiples().tailMap(0).keySet()));
        return nodes;
    }

    /** Writes each multiple with the fewest signed powers of two. X^N is -1. */
    private static LinearForm form(Mix mix, int[] registers) {
        List<LinearForm.Shifted> terms = new ArrayList<>();
        mix.multiples().forEach((node, multiple) -> {
            for (BigInteger rest = multiple; rest.signum() != 0; ) {
                int shift = rest.getLowestSetBit();
                boolean negative = rest.testBit(shift + 1);
                BigInteger power = BigInteger.ONE.shiftLeft(shift);
                rest = negative ? rest.add(power) : rest.subtract(power);
                terms.add(new LinearForm.Shifted(
                        node == Mix.CLEAR_ONE ? LinearForm.ONE : registers[node],
                        shift % N,
                        negative ^ (shift / N % 2 == 1)));
            }
        });
        return new LinearForm(terms);
    }

    /** @param signed whether the top bit has a negative weight */
    private record Digit(ColumnBit lowest, int bits, boolean signed, Gadget gadget) {}

    /** Finds the leaves of bits and factors, in the row's own table or in a joined one. */
    private final class Selectors {
        final Leaves own = new Leaves(Selector.OWN, request.publicPlanes());

        /** By their places in the request, in the order in which they are first needed. */
        final Map<Integer, Leaves> joined = new LinkedHashMap<>();

        Selector bit(ColumnBit bit, Gadget gadget, boolean negative) {
            return bit.hidden()
                    ? Selector.hidden(bit.hiddenNumber(), gadget.levels(), 0, negative)
                    : of(new Digit(bit, 1, false, gadget), 0, negative);
        }

        /** Cuts a column into as few digits as the width allows, all about as wide. */
        List<Selector> selectors(Factor factor, int widest, Gadget gadget) {
            ScanColumn column = factor.column();
            List<Selector> selectors = new ArrayList<>();
            for (int low = factor.from(), left = Math.ceilDiv(factor.to() - low, widest); left > 0; left--) {
                int bits = Math.ceilDiv(factor.to() - low, left);
                boolean sign = column.signed() && low + bits == column.bits();
                selectors.add(of(
                        new Digit(column.bit(low), bits, sign && bits > 1, gadget),
                        (factor.shift() + low) % N,
                        factor.negative() ^ (sign && bits == 1) ^ ((factor.shift() + low) / N % 2 == 1)));
                low += bits;
            }
            return selectors;
        }

        private Selector of(Digit digit, int shift, boolean negative) {
            ScanJoins.PartnerColumn column = request.joins().of(digit.lowest());
            if (column == null) return new Selector(own.of(digit), shift, negative);
            Leaves table = joined.computeIfAbsent(
                    column.table(),
                    place -> new Leaves(
                            joined.size(), request.joins().tables().get(place).publicPlanes()));
            ColumnBit stored = new ColumnBit(column.stored(), digit.lowest().bit(), false);
            List<Integer> leaves = table.of(new Digit(stored, digit.bits(), digit.signed(), digit.gadget()));
            return new Selector(leaves, shift, negative, table.table, column.partner());
        }
    }

    /** Numbers one table's planes and leaves as they are first needed. */
    private static final class Leaves {
        final Map<CompiledScan.Input, Integer> planes = new LinkedHashMap<>();
        final Map<Leaf, Integer> trees = new LinkedHashMap<>();
        final int table;
        private final boolean publicPlanes;
        private final Map<Digit, List<Integer>> digits = new HashMap<>();

        /** @param table as a selector names it */
        Leaves(int table, boolean publicPlanes) {
            this.table = table;
            this.publicPlanes = publicPlanes;
        }

        List<Integer> of(Digit digit) {
            return digits.computeIfAbsent(
                    digit,
                    _ -> digit.gadget().scales().stream()
                            .map(scale -> leaf(digit, scale))
                            .toList());
        }

        private int leaf(Digit digit, int scale) {
            ColumnBit lowest = digit.lowest();
            boolean coarse = publicPlanes && !lowest.clear() && scale <= COARSE_SCALE;
            List<Leaf.Raised> sum = new ArrayList<>();
            for (int i = 0; i < digit.bits(); i++) {
                var input = new CompiledScan.Input(
                        new ColumnBit(lowest.column(), lowest.bit() + i, lowest.clear()), coarse);
                sum.add(new Leaf.Raised(
                        planes.computeIfAbsent(input, _ -> planes.size()),
                        (coarse ? COARSE_SCALE : Gadget.MAX_SCALE) - scale + i,
                        digit.signed() && i == digit.bits() - 1));
            }
            return trees.computeIfAbsent(new Leaf(sum), _ -> trees.size());
        }
    }
}
