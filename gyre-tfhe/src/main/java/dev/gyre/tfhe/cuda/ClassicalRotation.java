package dev.gyre.tfhe.cuda;

import dev.gyre.runtime.CudaProperties;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cuda.GateTable.Items;

/**
 * Blind rotation with a classical key.
 *
 * @param full the kernel for as many ciphertexts as fill the card
 * @param rest the kernel for those left over, if they are few enough for it to run at once
 */
record ClassicalRotation(CudaProperties card, RotationKernel full, RotationKernel rest) {
    int width() {
        return full.wave(card);
    }

    /** How many of a batch go to the {@link #rest} kernel. */
    int leftOver(int count) {
        int over = count % width();
        return full != rest && over <= rest.wave(card) ? over : 0;
    }

    void run(CudaStream stream, FourierKey key, Items items, Span<Integer> switched, Span<Long> blocks) {
        if (key.throughput().count() == 0) {
            launch(stream, full.forAnyKey(), key, items, switched, blocks);
            return;
        }
        int over = leftOver(items.count());
        int head = items.count() - over;
        long words = key.n() + 1L;
        launch(stream, full, key, items.slice(0, head), switched.slice(0, head * words), blocks);
        launch(stream, rest, key, items.slice(head, over), switched.slice(head * words, over * words), blocks);
    }

    private static void launch(
            CudaStream stream,
            RotationKernel kernel,
            FourierKey key,
            Items items,
            Span<Integer> switched,
            Span<Long> blocks) {
        if (items.count() > 0) {
            stream.launch(
                    kernel.classical(stream.device()),
                    kernel.grid(items.count()),
                    items.table(),
                    items.gates(),
                    items.first(),
                    items.count(),
                    switched,
                    key.n(),
                    kernel == RotationKernel.THROUGHPUT ? key.throughput() : key.spread(),
                    key.baseLog(),
                    blocks);
        }
    }
}
