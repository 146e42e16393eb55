package dev.gyre.runtime.plan;

import java.util.List;

/** Runs one of several branches. It waits for the device only if the index is read from there. */
final class ConditionalThunk extends Thunk {
    private final Scalar index;
    private final List<Thunk> branches;

    ConditionalThunk(Scalar index, List<Thunk> branches) {
        this.index = index;
        this.branches = branches;
    }

    @Override
    void run(Frame frame) {
        long chosen = frame.value(index);
        if (chosen < 0 || chosen >= branches.size()) {
            throw new IndexOutOfBoundsException(
                    "a conditional of " + branches.size() + " branches has no branch " + chosen);
        }
        branches.get((int) chosen).run(frame);
    }

    @Override
    void declare(Liveness liveness) {
        liveness.evaluate(index);
        branches.forEach(branch -> liveness.region(false, () -> branch.declare(liveness)));
    }
}
