package dev.gyre;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Optimisations meet one another only in whole programs. */
class RandomProgramTest {
    @Test
    void agreeWithAClearInterpreter() {
        check(0, 600);
    }

    @Tag("full")
    @Test
    void manyMoreAgree() {
        check(600, 6000);
    }

    private static void check(int firstSeed, int endSeed) {
        for (int seed = firstSeed; seed < endSeed; seed++) {
            RandomProgram random = new RandomProgram(seed);
            for (Aim aim : Aim.values()) {
                Map<String, List<BigInteger>> found;
                try {
                    found = aim.simulate(random.program, random.inputs);
                } catch (RuntimeException e) {
                    throw new AssertionError("seed " + seed + " with " + aim, e);
                }
                assertThat(found).as("seed %d with %s", seed, aim).isEqualTo(random.expected);
            }
        }
    }
}
