package dev.gyre.tfhe.cuda;

import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.tfhe.cuda.RotationKernel.THROUGHPUT;

import dev.gyre.runtime.CudaProperties;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cuda.GateTable.Items;
import java.util.List;

/**
 * Blind rotation with a classical key.
 *
 * @param kernels from the one for the smallest batches to the one for the largest
 */
record ClassicalRotation(CudaProperties card, List<RotationKernel> kernels) {
    int width() {
        return kernels.getLast().wave(card);
    }

    long scratchBytes(int items) {
        return kernels.getLast() == THROUGHPUT && items > width()
                ? INT.bytes(savedWords(Math.min(items, 2 * width())))
                : 0;
    }

    void run(CudaStream stream, FourierKey key, Items items, Span<Integer> switched, Span<Long> blocks) {
        RotationKernel kernel = RotationKernel.choose(kernels, items.count(), card);
        if (kernel == THROUGHPUT && key.throughput().count() > 0) {
            runThroughput(stream, key, items, switched, blocks);
            return;
        }
        stream.launch(
                kernel.forAnyKey().classical(stream.device()),
                kernel.forAnyKey().grid(items.count()),
                items.table(),
                items.gates(),
                items.first(),
                switched,
                key.n(),
                key.spread(),
                key.baseLog(),
                blocks);
    }

    /** What is left over after whole waves joins the last of them, in a {@link Relay}. */
    private void runThroughput(
            CudaStream stream, FourierKey key, Items items, Span<Integer> switched, Span<Long> blocks) {
        int count = items.count();
        int tail = count < width() || count % width() == 0 ? 0 : width() + count % width();
        int head = count - tail;
        long words = key.n() + 1L;
        try (Scratch scratch = stream.scratch()) {
            Span<Integer> saved = scratch.allocate(INT, savedWords(tail));
            launch(stream, key, items.slice(0, head), switched, blocks, Relay.whole(fours(head), key.n()), saved);
            Relay relay = Relay.shortest(fours(tail), key.n(), card.multiprocessors());
            launch(
                    stream,
                    key,
                    items.slice(head, tail),
                    switched.slice(head * words, tail * words),
                    blocks,
                    relay,
                    saved);
        }
    }

    private static void launch(
            CudaStream stream,
            FourierKey key,
            Items items,
            Span<Integer> switched,
            Span<Long> blocks,
            Relay relay,
            Span<Integer> saved) {
        for (Relay.Launch launch : relay.launches()) {
            stream.launch(
                    THROUGHPUT.classical(stream.device()),
                    THROUGHPUT.grid(launch.blocks() * THROUGHPUT.perBlock()),
                    items.table(),
                    items.gates(),
                    items.first(),
                    items.count(),
                    switched,
                    key.n(),
                    key.throughput(),
                    blocks,
                    launch.firstFour(),
                    launch.firstStep(),
                    relay.legSteps(),
                    saved);
        }
    }

    private static int fours(int ciphertexts) {
        return Math.ceilDiv(ciphertexts, THROUGHPUT.perBlock());
    }

    private static long savedWords(int ciphertexts) {
        return RotationKernel.ACCUMULATOR_WORDS * THROUGHPUT.perBlock() * fours(ciphertexts);
    }
}
