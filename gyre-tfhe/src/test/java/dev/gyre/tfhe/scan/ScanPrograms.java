package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Programs for tests: two of TPC-H's queries, and random ones. A row is one long, whose bit p is in plane p. */
public final class ScanPrograms {
    /** Some neighbouring planes. */
    public record Bits(int first, int width) {
        public long of(long row) {
            return row >>> first & (1L << width) - 1;
        }
    }

    public static final Bits QUANTITY = new Bits(0, 6), PRICE = new Bits(6, 24), DISCOUNT = new Bits(30, 4);
    public static final Bits DATE = new Bits(34, 14), TAX = new Bits(48, 4), GROUP = new Bits(52, 3);
    private static final LinearForm ONE = LinearForm.of(LinearForm.ONE), ZERO = LinearForm.ZERO;

    private final List<Leaf> leaves = new ArrayList<>();
    private final List<ScanStep> steps = new ArrayList<>();
    private int registers;

    private ScanPrograms() {}

    /** A row of TPC-H's ranges. Every other one is near to passing Q6's filter. */
    public static long lineItem(SplittableRandom random) {
        return random.nextLong(1, 51) << QUANTITY.first
                | random.nextLong(90_100, 10_494_951) << PRICE.first
                | (random.nextBoolean() ? random.nextLong(11) : 6) << DISCOUNT.first
                | random.nextLong(8_600, 9_300) << DATE.first
                | random.nextLong(9) << TAX.first
                | random.nextLong(8) << GROUP.first;
    }

    /** The sum of price times discount, over a year, three discounts and small quantities: 50 leaves, 30 products. */
    public static ScanProgram q6(Gadget gadget, Gadget first) {
        var p = new ScanPrograms();
        LinearForm value = p.times(0, DISCOUNT, 1, gadget, p.times(0, PRICE, 6, first, ONE));
        value = p.within(QUANTITY, 0, 23, gadget, value);
        value = p.within(DISCOUNT, 5, 7, gadget, value);
        p.steps.add(new ScanStep.Emit(0, p.within(DATE, 8766, 9130, gadget, value)));
        return p.program(DATE.first + DATE.width, 1);
    }

    /** The price where the date is below hidden bits 0 to 13, and 1,024 times as much if hidden bit 14 is set. */
    public static ScanProgram beforeHiddenDate(Gadget gadget) {
        var p = new ScanPrograms();
        LinearForm price = p.times(0, PRICE, 6, Gadget.of(13, 26), ONE), below = ZERO;
        for (int bit = 0; bit < DATE.width; bit++) {
            Selector x = p.digit(DATE.first + bit, 1, 0, gadget);
            LinearForm step = p.product(2, price.plus(shifted(below, N)), below, List.of(x), gadget);
            List<Selector> by =
                    List.of(Selector.hidden(bit, gadget.levels(), 0, false), new Selector(x.leaves(), 0, true));
            below = p.product(1, below, below.plus(step), by, gadget);
        }
        List<Selector> last = List.of(Selector.hidden(DATE.width, gadget.levels(), 0, false));
        p.steps.add(new ScanStep.Emit(0, p.product(1, below, shifted(below, 10), last, gadget)));
        return p.program(DATE.first + DATE.width, 1);
    }

    /** The price where the date is equal to the hidden one, up to its sign, in one product a bit. */
    public static ScanProgram onHiddenDate(Gadget gadget) {
        var p = new ScanPrograms();
        LinearForm value = p.times(0, PRICE, 6, Gadget.of(9, 18, 26), ONE);
        for (int bit = 0; bit < DATE.width; bit++) {
            value = p.product(
                    0,
                    value,
                    ZERO,
                    List.of(Selector.hidden(bit, gadget.levels(), 0, false), p.digit(DATE.first + bit, 1, 0, gadget)),
                    gadget);
        }
        p.steps.add(new ScanStep.Emit(0, value));
        return p.program(DATE.first + DATE.width, 1);
    }

    /** The price where the date's two low bits are in a hidden set. All its hidden products have the same digits. */
    public static ScanProgram inHiddenSet(Gadget gadget) {
        var p = new ScanPrograms();
        LinearForm price = p.times(0, PRICE, 6, Gadget.of(9, 18, 26), ONE);
        List<LinearForm> ends = new ArrayList<>();
        for (int bit = 0; bit < 4; bit++) {
            ends.add(p.product(1 + bit, ZERO, price, List.of(Selector.hidden(bit, gadget.levels(), 0, false)), gadget));
        }
        List<Selector> low = List.of(p.digit(DATE.first, 1, 0, gadget)),
                high = List.of(p.digit(DATE.first + 1, 1, 0, gadget));
        p.steps.add(new ScanStep.Emit(
                0,
                p.product(
                        0,
                        p.product(1, ends.get(0), ends.get(1), low, gadget),
                        p.product(3, ends.get(2), ends.get(3), low, gadget),
                        high,
                        gadget)));
        return p.program(DATE.first + DATE.width, 1);
    }

    /** Six measures in fields of 256 bits, for each of eight groups. */
    public static ScanProgram q1(Gadget gadget, Gadget first) {
        var p = new ScanPrograms();
        LinearForm price = p.times(0, PRICE, 6, first, ONE);
        LinearForm net = hundred(price).plus(shifted(p.times(1, DISCOUNT, 1, gadget, price), N));
        LinearForm charge = hundred(net).plus(p.times(2, TAX, 1, gadget, net));
        LinearForm value = ONE.plus(shifted(p.times(3, QUANTITY, 6, first, ONE), 20))
                .plus(shifted(p.times(4, DISCOUNT, 6, first, ONE), 46))
                .plus(shifted(price, 70))
                .plus(shifted(net, 114))
                .plus(shifted(charge, 165));
        value = p.within(DATE, 0, 9130, gadget, value);
        for (int i = 0; i < GROUP.width; i++) {
            value = p.product(
                    0, value, shifted(value, 256 << i), List.of(p.digit(GROUP.first + i, 1, 0, gadget)), gadget);
        }
        p.steps.add(new ScanStep.Emit(0, value));
        return p.program(GROUP.first + GROUP.width, 1);
    }

    /**
     * Every kind of step, form and selector, on 8 planes and 2 outputs. A rough estimate of each register's noise keeps
     * totals of up to 24 rows exact.
     */
    public static ScanProgram random(SplittableRandom random, int products) {
        List<Gadget> gadgets = List.of(
                Gadget.of(13), Gadget.of(9, 18), Gadget.of(13, 26), Gadget.of(7, 14, 20), Gadget.of(5, 12, 19, 26));
        var p = new ScanPrograms();
        Map<Integer, Double> noise = new HashMap<>(Map.of(LinearForm.ONE, 0x1p-24));
        for (int done = 0; done < products; ) {
            Gadget gadget = gadgets.get(done % gadgets.size());
            LinearForm low = form(random, noise), high = form(random, noise);
            int terms = random.nextInt(3) == 0 ? random.nextInt(2, 4) : 1, bits = random.nextInt(1, 3);
            double own = Math.scalb(9.0 * bits * bits, -gadget.scales().getLast());
            for (int level = 0; level < gadget.levels(); level++) own += Math.scalb(1.0, gadget.bits(level) - 24);
            double spread = noise(low, noise) + terms * (own + bits * bits * (noise(low, noise) + noise(high, noise)));
            if (spread > 0x1p-9) continue;
            List<Selector> by = new ArrayList<>();
            for (int i = 0; i < terms; i++) {
                var leaves = p.digit(random.nextInt(9 - bits), bits, random.nextBoolean(), gadget);
                by.add(new Selector(leaves, shift(random), random.nextInt(4) == 0));
            }
            int to = random.nextInt(5);
            LinearForm product = p.product(to, low, high, by, gadget);
            noise.put(to, spread);
            // Each product is emitted, so that none goes unchecked.
            p.steps.add(new ScanStep.Emit(done++ % 2, shifted(product, random.nextInt(2 * N))));
        }
        p.steps.add(new ScanStep.Emit(1, form(random, noise)));
        return p.program(8, 2);
    }

    /**
     * The same program with some products' selectors taken from partners. Each joined table has all its planes and leaves.
     *
     * @param partners how many a row has in each table
     * @param reader for a product's number, its partner counted through the tables, or -1 to leave it as it is
     */
    public static ScanProgram joined(ScanProgram program, List<Integer> partners, IntUnaryOperator reader) {
        List<Integer> used = new ArrayList<>();
        List<ScanStep> steps = new ArrayList<>();
        int products = 0;
        for (ScanStep step : program.steps()) {
            if (step instanceof ScanStep.Product product) {
                int partner = reader.applyAsInt(products++), table = partner < 0 ? Selector.OWN : 0;
                while (table >= 0 && partner >= partners.get(table)) partner -= partners.get(table++);
                List<Selector> by = new ArrayList<>();
                for (Selector old : product.by()) {
                    List<Integer> leaves = old.leaves();
                    if (!old.hidden() && table < 0) {
                        leaves.stream().filter(leaf -> !used.contains(leaf)).forEach(used::add);
                        leaves = leaves.stream().map(used::indexOf).toList();
                    }
                    by.add(
                            old.hidden()
                                    ? old
                                    : new Selector(leaves, old.shift(), old.negative(), table, Math.max(0, partner)));
                }
                step = new ScanStep.Product(product.to(), product.low(), product.high(), by, product.gadget());
            }
            steps.add(step);
        }
        return new ScanProgram(
                program.planes(),
                used.stream().map(program.leaves()::get).toList(),
                program.registers(),
                program.outputs(),
                steps,
                partners.stream()
                        .map(count -> new JoinedLeaves(program.planes(), program.leaves(), count))
                        .toList());
    }

    private static LinearForm form(SplittableRandom random, Map<Integer, Double> written) {
        List<Integer> registers = written.keySet().stream().sorted().toList();
        LinearForm form = ZERO;
        for (int terms = random.nextInt(4) == 0 ? random.nextInt(4) : 1; terms > 0; terms--) {
            int register = registers.get(random.nextInt(registers.size()));
            form = form.plus(LinearForm.of(register, shift(random), random.nextInt(4) == 0));
        }
        return form;
    }

    private static int shift(SplittableRandom random) {
        return random.nextBoolean() ? 0 : random.nextInt(N);
    }

    private static double noise(LinearForm form, Map<Integer, Double> noise) {
        return form.terms().stream()
                .mapToDouble(term -> noise.getOrDefault(term.register(), 0.0))
                .sum();
    }

    /** Times X^power, for a power below 2 N. */
    private static LinearForm shifted(LinearForm form, int power) {
        return new LinearForm(form.terms().stream()
                .map(t -> new LinearForm.Shifted(
                        t.register(), (t.shift() + power) % N, t.negative() ^ (t.shift() + power) / N == 1))
                .toList());
    }

    private static LinearForm hundred(LinearForm form) {
        return shifted(form, 2).plus(shifted(form, 5)).plus(shifted(form, 6));
    }

    private LinearForm times(int to, Bits column, int digitBits, Gadget gadget, LinearForm value) {
        List<Selector> by = new ArrayList<>();
        for (int i = 0; i < column.width; i += digitBits) {
            by.add(digit(column.first + i, Math.min(digitBits, column.width - i), i, gadget));
        }
        return product(to, ZERO, value, by, gadget);
    }

    /** The value where the column lies in a range, and else zero: a product for each node of the decision diagram. */
    private LinearForm within(Bits column, long least, long most, Gadget gadget, LinearForm value) {
        int free = 1 + value.terms().stream().mapToInt(t -> t.register()).max().orElse(0);
        return within(column, least, most, gadget, value, free);
    }

    private LinearForm within(Bits column, long least, long most, Gadget gadget, LinearForm value, int to) {
        if (least > most) return ZERO;
        if (least == 0 && most == (1L << column.width) - 1) return value;
        long half = 1L << (column.width - 1);
        Bits rest = new Bits(column.first, column.width - 1);
        LinearForm low = within(rest, least, Math.min(most, half - 1), gadget, value, to);
        int next = low.equals(LinearForm.of(to)) ? to + 1 : to;
        LinearForm high = within(rest, Math.max(least - half, 0), most - half, gadget, value, next);
        return product(to, low, high, List.of(digit(column.first + rest.width, 1, 0, gadget)), gadget);
    }

    private LinearForm product(int to, LinearForm low, LinearForm high, List<Selector> by, Gadget gadget) {
        steps.add(new ScanStep.Product(to, low, high, by, gadget));
        registers = Math.max(registers, to + 1);
        return LinearForm.of(to);
    }

    private Selector digit(int plane, int bits, int shift, Gadget gadget) {
        return new Selector(digit(plane, bits, false, gadget), shift, false);
    }

    /** The leaves of a number of some bits, for each level. */
    private List<Integer> digit(int plane, int bits, boolean signed, Gadget gadget) {
        List<Integer> indices = new ArrayList<>();
        for (int scale : gadget.scales()) {
            Leaf leaf = new Leaf(IntStream.range(0, bits)
                    .mapToObj(i -> new Leaf.Raised(plane + i, 26 - scale + i, signed && i == bits - 1))
                    .toList());
            if (!leaves.contains(leaf)) leaves.add(leaf);
            indices.add(leaves.indexOf(leaf));
        }
        return indices;
    }

    private ScanProgram program(int planes, int outputs) {
        return new ScanProgram(planes, leaves, registers, outputs, steps);
    }
}
