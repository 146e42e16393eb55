package dev.gyre.tfhe.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RelayTest {
    private static final int MULTIPROCESSORS = 132;

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 16, 918, 1024})
    void everyRotationTakesEachStepOnceAndInOrder(int steps) {
        for (int fours = 1; fours <= 2 * MULTIPROCESSORS; fours++) {
            assertComplete(Relay.whole(fours, steps));
            assertComplete(Relay.shortest(fours, steps, MULTIPROCESSORS));
        }
    }

    @Test
    void theStepsInARowStayCloseToTheWork() {
        for (int fours = MULTIPROCESSORS; fours <= 2 * MULTIPROCESSORS; fours++) {
            Relay relay = Relay.shortest(fours, 918, MULTIPROCESSORS);
            assertThat(relay.launches()).allMatch(launch -> launch.blocks() <= MULTIPROCESSORS);
            assertThat((double) relay.launches().size() * relay.legSteps())
                    .as("%d blocks", fours)
                    .isLessThan(1.1 * 918 * fours / MULTIPROCESSORS);
        }
    }

    @Test
    void noCiphertextsNeedNoLaunch() {
        assertThat(Relay.whole(0, 918).launches()).isEmpty();
        assertThat(Relay.shortest(0, 918, MULTIPROCESSORS).launches()).isEmpty();
    }

    /** Plays the launches as the kernel reads them. The blocks of one launch do not see each other's work. */
    private static void assertComplete(Relay relay) {
        assertThat(relay.legSteps()).isEven();
        int[] done = new int[relay.fours()];
        for (Relay.Launch launch : relay.launches()) {
            int[] before = done.clone();
            for (int block = launch.firstFour(); block < launch.firstFour() + launch.blocks(); block++) {
                int wraps = block < relay.fours() ? 0 : 1;
                int four = block - wraps * relay.fours();
                int first = launch.firstStep() + wraps * relay.legSteps();
                if (first != before[four] || first >= relay.steps()) {
                    throw new AssertionError(relay + ": " + launch + " takes " + four + " on from step " + first);
                }
                done[four] = Math.min(relay.steps(), first + relay.legSteps());
            }
        }
        assertThat(done).as("%s", relay).containsOnly(relay.steps());
    }
}
