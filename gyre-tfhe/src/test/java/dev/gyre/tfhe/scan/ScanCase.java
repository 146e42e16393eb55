package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.ring.Ring;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** A program with rows to run it on, for any kernels. */
public final class ScanCase {
    private final ScanProgram program;
    private final List<Integer> blocks;
    private final long[] rows;
    private final int[] placements;
    private long clearPlanes;
    private long hidden;
    private final List<ScanCase> tables = new ArrayList<>();
    private final List<int[]> partners = new ArrayList<>();

    /** Blocks of so many rows, which all go to slot 0. Bit p of a row is in plane p. */
    public ScanCase(ScanProgram program, List<Integer> blocks, IntToLongFunction row) {
        this.program = program;
        this.blocks = blocks;
        rows = IntStream.range(0, blocks.stream().mapToInt(n -> n).sum())
                .mapToLong(row)
                .toArray();
        placements = new int[2 * rows.length];
    }

    public ScanCase placed(IntUnaryOperator slot, IntUnaryOperator shift) {
        Arrays.setAll(placements, i -> (i % 2 == 0 ? slot : shift).applyAsInt(i / 2));
        return this;
    }

    /**
     * Gives the program's next joined table so many rows, with the same planes as the program's own.
     *
     * @param partner for each of each row's partners in turn, its number there
     */
    public ScanCase joining(int count, IntToLongFunction row, IntUnaryOperator partner) {
        List<Integer> stripes = IntStream.range(0, Math.ceilDiv(count, N))
                .mapToObj(stripe -> Math.min(N, count - stripe * N))
                .toList();
        partners.add(IntStream.range(
                        0, rows.length * program.joined().get(tables.size()).partners())
                .map(partner)
                .toArray());
        tables.add(new ScanCase(program, stripes, row));
        return this;
    }

    /** Hidden bit i is bit i of this. */
    public ScanCase withHidden(long bits) {
        hidden = bits;
        return this;
    }

    /** Leaves the planes of a bit mask unencrypted. */
    public ScanCase withClearPlanes(long mask) {
        clearPlanes = mask;
        return this;
    }

    public long[] rows() {
        return rows.clone();
    }

    /** The totals' integers, from the simulated kernels. */
    public List<BigInteger> expected() {
        try (HostDevice host = HostDevice.open();
                Stream stream = host.stream()) {
            return run(new SimulatedScanKernels(), stream, ScanTestKeys.SHARED, clear(), 1).stream()
                    .map(total -> IntegerEncoding.decode(total.body()))
                    .toList();
        }
    }

    /** Checks real kernels against the simulated ones, through the stored form, and returns their totals. */
    public List<Total> check(ScanKernels kernels, Stream stream, ScanTestKeys keys) {
        List<Total> totals = run(kernels, stream, keys, encrypt(keys), 1);
        List<BigInteger> expected = expected();
        for (int i = 0; i < totals.size(); i++) {
            BigInteger found =
                    keys.secret().decrypt(Total.fromBytes(totals.get(i).toBytes()));
            assertThat(found.equals(expected.get(i)))
                    .as("total %d of %d, of blocks of %s rows, is right", i, totals.size(), blocks)
                    .isTrue();
        }
        return totals;
    }

    /** The totals after the same batch has been run so many times. */
    public List<Total> run(ScanKernels kernels, Stream stream, ScanTestKeys keys, long[] planes, int times) {
        int slots =
                1 + IntStream.range(0, rows.length).map(r -> placements[2 * r]).reduce(0, Math::max);
        int bits = program.hiddenLeaves().stream()
                .mapToInt(leaf -> leaf.bit() + 1)
                .max()
                .orElse(0);
        SecretRandom random = TestKeys.random(hidden);
        SeededRows constants = kernels instanceof SimulatedScanKernels
                ? new SeededRows(
                        ScanKey.SHAPE, random.maskSeed(), HiddenBits.plaintexts(BigInteger.valueOf(hidden), bits))
                : keys.secret()
                        .hide(
                                BigInteger.valueOf(hidden),
                                bits,
                                keys.owner().parameters().glweNoise(),
                                random);
        try (Scratch scratch = stream.scratch()) {
            var batch = new ScanBatch(
                    program,
                    blocks,
                    scratch.upload(Span.of(planes)),
                    scratch.upload(Span.of(placements)),
                    scratch.upload(Span.of(new int[slots * program.outputs() * Total.WORDS])),
                    new HiddenBits(List.of(constants)),
                    partners(kernels instanceof SimulatedScanKernels, keys, scratch));
            for (int i = 0; i < times; i++) kernels.run(stream, batch);
            int[] words = stream.readInts(batch.totals());
            return IntStream.range(0, slots * program.outputs())
                    .mapToObj(i -> Total.of(words, i))
                    .toList();
        }
    }

    private List<ScanBatch.Partners> partners(boolean simulated, ScanTestKeys keys, Scratch scratch) {
        List<Span<Long>> planes = tables.stream()
                .map(table -> scratch.upload(Span.of(simulated ? table.clear() : table.encrypt(keys))))
                .toList();
        List<ScanBatch.Partners> all = new ArrayList<>();
        for (int block = 0, first = 0; block < blocks.size(); first += blocks.get(block++)) {
            for (int table = 0; table < tables.size(); table++) {
                int each = program.joined().get(table).partners();
                int[] some = Arrays.copyOfRange(partners.get(table), first * each, (first + blocks.get(block)) * each);
                for (int i = 0; i < some.length; i++) {
                    if (placements[2 * (first + i / each)] == ScanBatch.LEFT_OUT) some[i] = ScanBatch.LEFT_OUT;
                }
                all.add(new ScanBatch.Partners(planes.get(table), some));
            }
        }
        return all;
    }

    /** The planes as a table stores them: bodies are rounded to 48 bits, and are zero where there is no row. */
    public long[] encrypt(ScanTestKeys keys) {
        SecretRandom random = TestKeys.random(Arrays.hashCode(rows));
        long[] planes = clear();
        int count = blocks.size() * program.planes();
        long[] noise = random.noise(keys.owner().parameters().glweNoise(), count * N);
        SeededRows zeros = SeededRows.encrypt(keys.owner().glwe(), random.maskSeed(), noise);
        for (int plane = 0; plane < count; plane++) {
            if ((clearPlanes >>> (plane % program.planes()) & 1) != 0) continue;
            long[] zero = zeros.expand(plane, 1);
            System.arraycopy(zero, 0, planes, 2 * N * plane, N);
            for (int row = 0; row < blocks.get(plane / program.planes()); row++) {
                int body = N + Ring.reversed(row);
                planes[2 * N * plane + body] += (zero[body] + (1 << 15)) & -(1 << 16);
            }
        }
        return planes;
    }

    private long[] clear() {
        long[] planes = new long[blocks.size() * program.planes() * 2 * N];
        for (int block = 0, next = 0; block < blocks.size(); block++) {
            for (int row = 0; row < blocks.get(block); row++, next++) {
                for (int p = 0; p < program.planes(); p++) {
                    planes[((block * program.planes() + p) * 2 + 1) * N + Ring.reversed(row)] =
                            (rows[next] >>> p & 1) << 38;
                }
            }
        }
        return planes;
    }
}
