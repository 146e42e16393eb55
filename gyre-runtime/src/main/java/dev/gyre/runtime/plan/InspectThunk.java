package dev.gyre.runtime.plan;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Shows spans to a caller's code. It assumes that the code writes none of them, and does not wait for the device. */
final class InspectThunk extends Thunk {
    private final List<Buffer<?>> buffers;
    private final Consumer<Frame> check;

    InspectThunk(List<Buffer<?>> buffers, Consumer<Frame> check) {
        this.buffers = buffers;
        this.check = check;
    }

    @Override
    void run(Frame frame) {
        check.accept(
                frame.declaring(buffers.stream().<Buffer<?>>map(Buffer::root).collect(Collectors.toSet())));
    }

    @Override
    void declare(Liveness liveness) {
        liveness.step();
        buffers.forEach(liveness::read);
    }
}
