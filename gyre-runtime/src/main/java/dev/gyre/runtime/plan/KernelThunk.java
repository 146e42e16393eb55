package dev.gyre.runtime.plan;

import dev.gyre.runtime.DeviceException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/** Lets a caller's code queue work. It assumes that the code touches only the buffers it declared, and never waits. */
final class KernelThunk extends Thunk {
    private final String name;
    private final List<Buffer<?>> buffers;
    private final List<Buffer<?>> overwrites;
    private final Set<Buffer<?>> roots = new HashSet<>();
    private final Consumer<Frame> launch;

    KernelThunk(String name, List<Buffer<?>> buffers, List<Buffer<?>> overwrites, Consumer<Frame> launch) {
        this.name = name;
        this.buffers = buffers;
        this.overwrites = overwrites;
        this.launch = launch;
        buffers.forEach(buffer -> roots.add(buffer.root()));
        overwrites.forEach(buffer -> roots.add(buffer.root()));
    }

    @Override
    void run(Frame frame) {
        try {
            launch.accept(frame.declaring(roots));
        } catch (DeviceException | CancellationException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new DeviceException(
                    "kernel '" + name + "' failed on " + frame.stream().device().name() + ": " + e, e);
        }
    }

    @Override
    void declare(Liveness liveness) {
        liveness.step();
        buffers.forEach(liveness::update);
        overwrites.forEach(liveness::overwrite);
    }
}
