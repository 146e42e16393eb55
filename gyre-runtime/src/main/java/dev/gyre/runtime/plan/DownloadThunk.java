package dev.gyre.runtime.plan;

/** Queues a copy of a buffer to pinned memory. It does not wait: the consumer is called once the copy has arrived. */
final class DownloadThunk extends Thunk {
    private final Buffer<?> source;
    private final Transfer consumer;

    DownloadThunk(Buffer<?> source, Transfer consumer) {
        this.source = source;
        this.consumer = consumer;
    }

    @Override
    void run(Frame frame) {
        frame.run.download(frame.resolve(source), null, bytes -> consumer.apply(frame, bytes));
    }

    @Override
    void declare(Liveness liveness) {
        liveness.step();
        liveness.read(source);
    }
}
