package dev.gyre.spi.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.spi.scan.FieldLayout.BitField;
import dev.gyre.spi.scan.FieldLayout.Stride;
import dev.gyre.spi.scan.ProductGraph.Mix;
import dev.gyre.spi.scan.ProductGraph.Part;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes a request's products. The measures come first, side by side in as few accumulators as hold them. Then, for each
 * accumulator, the keys' bits shift it while there is room, the filter is applied once, and the keys' other bits split
 * it between totals. So the products grow with the accumulators that are filled, and not with the groups.
 */
final class FieldPacker {
    /** The most totals in a set. */
    static final int MAX_OUTPUTS = 1 << 13;

    /** How a key was placed: {@code inner} cells so many bits apart, and the rest of it between totals. */
    private record Routed(int inner, int bits, GroupingKey outer) {}

    /** One of the request's sums, at its offset in a bundle. */
    private record Member(int sum, int offset, int width, List<Routed> keys) {}

    /** Fields that travel in one accumulator. */
    private final class Bundle {
        final List<Member> members = new ArrayList<>();
        Mix value = Mix.ZERO;
        int width;

        List<Routed> route(List<GroupingKey> keys) {
            List<Routed> routed = new ArrayList<>();
            for (GroupingKey key : keys) {
                int room = N / width, all = key.bits().size();
                int bits = key.cells() <= room ? all : Integer.numberOfTrailingZeros(Integer.highestOneBit(room));
                int inner = Math.min(key.cells(), 1 << bits);
                for (int bit = 0; bit < bits; bit++) {
                    value = diagrams.choose(key.bits().get(bit), value, value.shifted(width << bit));
                }
                routed.add(new Routed(
                        inner,
                        width,
                        new GroupingKey(key.bits().subList(bits, all), Math.ceilDiv(key.cells(), inner))));
                width *= inner;
            }
            return routed;
        }
    }

    private final ProductGraph graph;
    private final Diagrams diagrams;
    private final ScanRequest request;
    private final BitField[] fields;
    private final boolean signed;
    private Part part = Part.WHOLE;
    private int outputs;
    private int span = 1;

    /**
     * @param rowsInField the most rows that one field must hold the sum of
     * @param parts how many ciphertexts stand for each total
     */
    FieldPacker(ScanRequest request, int rowsInField, int parts) {
        this.request = request;
        this.graph = new ProductGraph(request.joins());
        this.diagrams = new Diagrams(graph);
        this.fields = new BitField[request.sums().size()];
        this.signed = request.sums().stream().anyMatch(sum -> sum.measure().min.signum() < 0);
        for (int index = 0; index < parts; index++) {
            part = new Part(index, parts);
            outputs = 0;
            pack(rowsInField);
        }
    }

    /** Makes the products of one part. All parts have the same fields. */
    private void pack(int rowsInField) {
        List<Bundle> shared = new ArrayList<>(), alone = new ArrayList<>();
        for (int index = 0; index < fields.length; index++) {
            Bundle single = single(index, rowsInField);
            Member member = single.members.getFirst();
            if (member.keys().stream().anyMatch(key -> key.outer().cells() > 1)) {
                alone.add(single);
                continue;
            }
            if (shared.isEmpty() || shared.getLast().width + single.width > N) shared.add(new Bundle());
            Bundle bundle = shared.getLast();
            bundle.members.add(new Member(index, bundle.width + member.offset(), member.width(), member.keys()));
            bundle.value = bundle.value.plus(single.value.shifted(bundle.width));
            bundle.width += single.width;
        }
        shared.forEach(this::finish);
        alone.forEach(this::finish);
    }

    ProductGraph graph() {
        return graph;
    }

    FieldLayout layout() {
        return new FieldLayout(List.of(fields), outputs, part.count(), span, signed);
    }

    private Bundle single(int index, int rows) {
        ScanRequest.Sum sum = request.sums().get(index);
        BigInteger largest = sum.measure().min.abs().max(sum.measure().max.abs());
        int width = Math.max(1, largest.multiply(BigInteger.valueOf(rows)).bitLength()) + (signed ? 1 : 0);
        int guard = request.asBlocks() ? FieldLayout.GUARD_BITS : 0;
        if (width + guard > N) throw new Unscannable("a sum needs " + width + " bits, and a total has " + N);
        Bundle bundle = new Bundle();
        bundle.value = diagrams.times(sum.measure(), Mix.ONE, part).shifted(guard);
        bundle.width = width + guard;
        bundle.members.add(new Member(index, guard, width, bundle.route(sum.keys())));
        return bundle;
    }

    private void finish(Bundle bundle) {
        bundle.value = graph.fused(bundle.value);
        List<Routed> common = bundle.route(request.keys());
        span = Math.max(span, bundle.width);
        // The members of a bundle have the same keys between totals, if any.
        List<Routed> keys = List.of();
        int[] steps = {};
        long totals = 1;
        for (Member member : bundle.members) {
            keys = new ArrayList<>(member.keys());
            keys.addAll(common);
            steps = new int[keys.size()];
            totals = 1;
            List<Stride> strides = new ArrayList<>();
            for (Routed key : keys) {
                steps[strides.size()] = (int) totals;
                strides.add(new Stride(key.inner(), key.bits(), (int) totals));
                totals *= key.outer().cells();
                if ((outputs + totals) * part.count() > MAX_OUTPUTS) {
                    throw new Unscannable(
                            "its groups would fill more than " + MAX_OUTPUTS + " totals of " + N + " bits");
                }
            }
            fields[member.sum()] = new BitField(outputs, member.offset(), member.width(), strides);
        }
        Mix passed = diagrams.choose(request.filter(), Mix.ZERO, bundle.value);
        new Splitter(
                        keys.stream().map(Routed::outer).toList(),
                        IntStream.of(steps).boxed().toList())
                .split(passed, 0, outputs);
        outputs += (int) totals;
    }

    /** Sends a value to one of many totals, depth first, so that only a path's accumulators are alive. */
    private final class Splitter {
        private final List<GroupingKey> keys;
        private final List<Integer> steps;

        Splitter(List<GroupingKey> keys, List<Integer> steps) {
            this.keys = keys;
            this.steps = steps;
        }

        void split(Mix value, int key, int output) {
            if (key == keys.size()) {
                graph.output(output * part.count() + part.index(), value);
            } else {
                split(value, key, keys.get(key).bits().size() - 1, 0, output);
            }
        }

        private void split(Mix value, int key, int bit, int cell, int output) {
            if (bit < 0) {
                split(value, key + 1, output + cell * steps.get(key));
            } else if (cell + (1 << bit) >= keys.get(key).cells()) {
                split(value, key, bit - 1, cell, output);
            } else {
                RowCondition set = keys.get(key).bits().get(bit);
                Mix high = diagrams.choose(set, Mix.ZERO, value);
                split(high, key, bit - 1, cell + (1 << bit), output);
                // After a single product, the other half is a difference that has no more noise than this half.
                boolean oneBit = (set instanceof RowCondition.Not not ? not.opposite : set) instanceof RowCondition.Bit;
                split(oneBit ? value.minus(high) : diagrams.choose(set, value, Mix.ZERO), key, bit - 1, cell, output);
            }
        }
    }
}
