package dev.gyre.internal.scan;

import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.scan.ScanBatch.PLANE_WORDS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.gyre.Progress;
import dev.gyre.internal.schedule.ChunkRange;
import dev.gyre.internal.schedule.ChunkThunks;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.internal.schedule.Partition;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.spi.ScanRows;
import dev.gyre.tfhe.scan.HiddenBits;
import dev.gyre.tfhe.scan.ScanBatch;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.Total;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * Runs a scan program over stored planes. Each chunk of blocks is one upload, which overlaps the chunk before; its totals
 * are added up on the host, by their number {@code slot * outputs + output}.
 */
public final class ScanJob implements ChunkThunks<Map<Integer, Total>> {
    private static final Total ZERO = Total.of(new int[Total.WORDS], 0);

    private final ScanProgram program;
    private final List<StoredBlock> blocks;
    private final ScanWorkload workload;
    private final HiddenBits hidden;

    private ScanJob(ScanProgram program, List<ScanRows> rows, int slots) {
        if (!rows.stream().allMatch(some -> some.fit(program))) {
            throw new IllegalArgumentException(
                    "the rows do not have the program's " + program.planes() + " planes, or its partners");
        }
        this.program = program;
        hidden = rows.isEmpty() ? HiddenBits.NONE : rows.getFirst().hidden();
        if (rows.stream().anyMatch(some -> !some.hidden().equals(hidden))) {
            throw new IllegalArgumentException("the rows of one scan have different hidden bits");
        }
        blocks = rows.stream()
                .flatMap(some -> StoredBlock.of(some, program.joined(), slots).stream())
                .toList();
        workload = new ScanWorkload(
                program,
                most(StoredBlock::storedPlanes),
                most(StoredBlock::joinedPlanes),
                most(StoredBlock::rows),
                slots,
                most(block -> (int) block.slots().count()));
    }

    /** Checks, plans and runs. Progress counts rows. */
    public static List<Total> run(
            Scheduler scheduler, ScanProgram program, List<ScanRows> rows, int slots, Progress progress) {
        long count = (long) slots * program.outputs();
        Scheduler.requireHeap(count, INT.bytes(Total.WORDS), "totals", "scan");
        ScanJob job = new ScanJob(program, rows, slots);
        Partition partition = Partition.spread(job.workload, job.blocks.size(), scheduler.devices());
        long all = rows.stream().mapToLong(ScanRows::rows).sum();
        Progress inRows = (done, total) -> progress.report(done == total ? all : all * done / total, all);
        Total[] totals = new Total[Math.toIntExact(count)];
        Arrays.fill(totals, ZERO);
        for (var sums :
                scheduler.call(() -> scheduler.execute(partition, job, scheduler.meter(inRows, partition.cost())))) {
            sums.forEach((i, sum) -> totals[i] = totals[i].equals(ZERO) ? sum : totals[i].plus(sum));
        }
        return List.of(totals);
    }

    @Override
    public Thunk thunks(DeviceContext device, List<ChunkRange> ranges, Consumer<Map<Integer, Total>> sink) {
        List<BlockChunk> chunks = new ArrayList<>();
        for (ChunkRange range : ranges) {
            range.firstRows().forEach(first -> chunks.add(chunk((int) first, (int) (first + range.chunkRows()))));
        }
        Buffer<Long> payloads = Buffer.staged(
                "stored planes",
                LONG,
                chunks.stream().mapToLong(BlockChunk::payloadWords).max().orElseThrow());
        Buffer<Long> planes = Buffer.temporary(
                "planes", LONG, workload.planeWords(ranges.getFirst().chunkRows()));
        Buffer<Integer> totals = Buffer.temporary(
                "totals",
                INT,
                workload.totalWords(chunks.stream()
                        .mapToInt(chunk -> chunk.slots.length)
                        .max()
                        .orElseThrow()));
        // One piece of the result for the device, which its chunks fill: so memory does not grow with the chunks.
        Map<Integer, Total> sums = new HashMap<>();
        sink.accept(sums);
        List<Thunk> steps = new ArrayList<>();
        for (BlockChunk chunk : chunks) {
            Buffer<Long> payload = payloads.slice(0, chunk.payloadWords());
            Buffer<Long> whole = planes.slice(0, workload.planeWords(chunk.blocks.size()));
            Buffer<Integer> added = totals.slice(0, workload.totalWords(chunk.slots.length));
            steps.add(Thunk.upload(payload, (_, bytes) -> chunk.writePayload(bytes)));
            steps.add(Thunk.fill(added, 0));
            steps.add(Thunk.kernel(
                    "scan",
                    List.of(payload, whole, added),
                    frame -> chunk.queue(
                            device, frame.stream(), frame.span(payload), frame.span(whole), frame.span(added))));
            steps.add(Thunk.download(added, (_, bytes) -> chunk.addTotals(bytes, sums)));
            steps.add(Thunk.progress(Scalar.of(chunk.blocks.size())));
        }
        return Thunk.sequence(steps);
    }

    private int most(ToIntFunction<StoredBlock> size) {
        return blocks.stream().mapToInt(size).max().orElse(0);
    }

    private BlockChunk chunk(int from, int to) {
        List<StoredBlock> some = blocks.subList(from, to);
        return new BlockChunk(
                program,
                hidden,
                some,
                some.stream()
                        .flatMapToInt(StoredBlock::slots)
                        .sorted()
                        .distinct()
                        .toArray());
    }

    /**
     * Some blocks, and the slots that they use, which the device numbers from 0. The payload is a word for each row's
     * placement, and then each stripe's own: first the blocks', and then those of their partners. The planes have that order too.
     */
    @SuppressWarnings("ArrayRecordComponent")
    private record BlockChunk(ScanProgram program, HiddenBits hidden, List<StoredBlock> blocks, int[] slots) {
        long payloadWords() {
            return rows()
                    + stripes().stream().mapToLong(StoredStripe::payloadWords).sum();
        }

        void writePayload(MemorySegment payload) {
            long word = 0;
            for (StoredBlock block : blocks) {
                MemorySegment.copy(block.placements(slots), 0, payload, JAVA_INT, LONG.bytes(word), 2 * block.rows());
                word += block.rows();
            }
            for (StoredStripe stripe : stripes()) {
                stripe.writePayload(payload.asSlice(LONG.bytes(word)));
                word += stripe.payloadWords();
            }
        }

        void queue(DeviceContext device, Stream stream, Span<Long> payload, Span<Long> planes, Span<Integer> totals) {
            long from = rows(), to = 0;
            for (StoredStripe stripe : stripes()) {
                Span<Long> stored = payload.slice(from, stripe.payloadWords());
                Span<Long> whole = planes.slice(to, (long) stripe.planes() * PLANE_WORDS);
                stripe.expand(device.backend().planes(), stream, stored, whole);
                from += stored.count();
                to += whole.count();
            }
            Span<Long> own = planes.slice(0, (long) blocks.size() * program.planes() * PLANE_WORDS);
            List<ScanBatch.Partners> partners = new ArrayList<>();
            to = own.count();
            for (StoredBlock block : blocks) {
                partners.addAll(block.partners(planes.slice(to, planes.count() - to)));
                to += (long) block.joinedPlanes() * PLANE_WORDS;
            }
            List<Integer> rows = blocks.stream().map(StoredBlock::rows).toList();
            var batch =
                    new ScanBatch(program, rows, own, payload.slice(0, rows()).as(INT), totals, hidden, partners);
            ScanningKey.kernels(device.backend(), device.key()).run(stream, batch);
        }

        private List<StoredStripe> stripes() {
            List<StoredStripe> stripes =
                    new ArrayList<>(blocks.stream().map(StoredBlock::own).toList());
            blocks.forEach(block -> block.joined().forEach(stripes::add));
            return stripes;
        }

        void addTotals(MemorySegment bytes, Map<Integer, Total> sums) {
            int[] words = new int[Total.WORDS];
            for (int i = 0, outputs = program.outputs(); i < slots.length * outputs; i++) {
                MemorySegment.copy(bytes, JAVA_INT, INT.bytes((long) i * Total.WORDS), words, 0, Total.WORDS);
                sums.merge(slots[i / outputs] * outputs + i % outputs, Total.of(words, 0), Total::plus);
            }
        }

        private long rows() {
            return blocks.stream().mapToLong(StoredBlock::rows).sum();
        }
    }
}
