package dev.gyre;

import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.forms.BlockForms;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyEntry;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.program.ProgramInputs;
import dev.gyre.internal.program.ProgramRun;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.Scheduler;
import java.math.BigInteger;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A whole dry run, from clear values to clear values, on the simulated kernels. */
final class Simulation {
    private Simulation() {}

    static Map<String, List<BigInteger>> run(Graph graph, Map<String, List<BigInteger>> given, long width) {
        OwnerSecrets owner = OwnerSecrets.simulated();
        Map<String, BlockColumn> inputs = new HashMap<>();
        for (Op.Input input : ProgramInputs.declared(graph, given.keySet())) {
            List<BigInteger> values = List.copyOf(Objects.requireNonNull(given.get(input.name())));
            try {
                // As if encrypted, so that the kernels count the inputs' noise.
                inputs.put(
                        input.name(),
                        input.kind() == Op.Input.Kind.SCALAR || input.kind() == Op.Input.Kind.CLEAR_SINGLE
                                ? BlockColumn.clear(input.type(), values.size(), values::get)
                                : BlockColumn.encrypt(owner, input.type(), values.size(), values::get));
            } catch (GyreException e) {
                throw e.within("in the input '" + input.name() + "', ");
            }
        }
        try (Scheduler scheduler = imagined(owner, width)) {
            Map<String, List<BigInteger>> values = new LinkedHashMap<>();
            scheduler
                    .call(ProgramRun.prepare(scheduler, graph, inputs, Collector.EXPANDED, Progress.NONE))
                    .forEach((name, column) ->
                            values.put(name, List.copyOf(column.decrypt(BlockForms.decryptor(owner)))));
            return Collections.unmodifiableMap(values);
        }
    }

    /** What that run takes. */
    static Cost cost(Graph graph, long rows, Map<String, Long> sizes, long width) {
        try (Scheduler scheduler = imagined(OwnerSecrets.simulated(), width)) {
            return ProgramRun.cost(scheduler, graph, rows, sizes);
        }
    }

    private static Scheduler imagined(OwnerSecrets owner, long width) {
        return Scheduler.imagined(
                new ServerMaterial(
                        owner.id(), owner.parameters(), List.of(KeyEntry.generate(BootstrapKeys.KIND, owner))),
                width);
    }
}
