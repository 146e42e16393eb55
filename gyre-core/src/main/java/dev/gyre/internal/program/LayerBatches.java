package dev.gyre.internal.program;

import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import java.util.ArrayList;
import java.util.List;

/** Cuts a long layer into batches, between which a run can report progress and be cancelled. */
final class LayerBatches {
    private LayerBatches() {}

    /** Every batch but the last has exactly {@code most} bootstraps. */
    static List<Layer> cut(Layer layer, long most) {
        if (layer.bootstraps() <= most) {
            return List.of(layer);
        }
        List<Layer> batches = new ArrayList<>();
        List<Gate> batch = new ArrayList<>();
        long room = most;
        for (Gate gate : layer.gates()) {
            if (gate.bootstraps() == 0) {
                batch.add(gate);
            }
            for (long row = 0; row < gate.bootstraps(); ) {
                if (room == 0) {
                    batches.add(new Layer(batch));
                    batch.clear();
                    room = most;
                }
                long rows = Math.min(room, gate.rows() - row);
                batch.add(gate.slice(row, rows));
                row += rows;
                room -= rows;
            }
        }
        batches.add(new Layer(batch));
        return batches;
    }
}
