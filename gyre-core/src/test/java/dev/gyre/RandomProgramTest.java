package dev.gyre;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.compile.Step;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Optimisations meet one another only in whole programs. */
class RandomProgramTest {
    @Test
    void agreeWithAClearInterpreter() {
        check(0, 200);
    }

    @Tag("full")
    @Test
    void manyMoreAgree() {
        check(200, 900);
    }

    /** The engine has two devices, so it cuts each program at its reductions. */
    private static void check(int firstSeed, int endSeed) {
        ClientKey client = TestKeys.simulated();
        try (Engine engine =
                Engine.open(client.serverKey(), EngineOptions.defaults().withDevices("cpu,cpu"))) {
            for (int seed = firstSeed; seed < endSeed; seed++) {
                try {
                    RandomProgram random = new RandomProgram(seed);
                    for (Aim aim : Aim.values()) {
                        assertThat(aim.simulate(random.program, random.inputs)).isEqualTo(random.expected);
                        checkNoise(Compiler.compile(random.program.graph(), random.rows, aim.width, random.arrayLengths)
                                .steps());
                    }
                    if (seed % 4 == 0) {
                        assertThat(random.run(client, engine)).isEqualTo(random.expected);
                    }
                } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError("seed " + seed, e);
                }
            }
        }
    }

    /**
     * The noise rule, by induction over the gates and so for all inputs: if nothing stored has more than one
     * bootstrap's noise, the coefficients alone bound what enters a bootstrap, however the blocks are correlated.
     */
    private static void checkNoise(List<Step> steps) {
        for (Step step : steps) {
            switch (step) {
                case Step.Run(Layer layer) -> layer.gates().forEach(RandomProgramTest::checkNoise);
                case Step.Loop loop -> checkNoise(loop.body());
                case Step.Branch branch -> {
                    checkNoise(branch.ifTrue());
                    checkNoise(branch.ifFalse());
                }
                case Step.Slice _, Step.Load _ -> {}
            }
        }
    }

    private static void checkNoise(Gate gate) {
        int noise = gate.terms().stream()
                .mapToInt(term -> Math.abs(term.coefficient()))
                .sum();
        if (noise > (gate.table() == null ? 1 : 5)) {
            throw new AssertionError("too much noise in " + gate);
        }
    }
}
