package dev.gyre.tfhe.cuda;

import java.util.ArrayList;
import java.util.List;

/**
 * Keeps every multiprocessor busy when the throughput kernel has a few more ciphertexts than the card holds. Each
 * rotation is cut into legs. All first legs are queued, then all second ones, and each launch takes the next that fill
 * the card. So 1.1 waves take little more than the time of 1.1, not of 2.
 *
 * @param fours how many blocks of four ciphertexts there are
 * @param steps the length of a rotation
 * @param legSteps the length of a leg, an even number; the last may be shorter
 * @param width the most blocks in a launch: at most {@code fours}, so that a leg's launch follows that of the leg before
 */
record Relay(int fours, int steps, int legSteps, int width) {
    private static final int MOST_LEGS = 32;

    /** About what a launch costs in filling tables and in saving and restoring accumulators. */
    private static final int OVERHEAD_STEPS = 3;

    /** Blocks from {@code firstFour} on. Those past the last four start again from 0, one leg further. */
    record Launch(int blocks, int firstFour, int firstStep) {}

    /** One launch of whole rotations. */
    static Relay whole(int fours, int steps) {
        return inLegs(fours, steps, 1, fours);
    }

    static Relay shortest(int fours, int steps, int multiprocessors) {
        int width = Math.min(fours, multiprocessors);
        Relay best = inLegs(fours, steps, 1, width);
        for (int legs = 2; legs <= MOST_LEGS && fours > width; legs++) {
            Relay relay = inLegs(fours, steps, legs, width);
            best = relay.cost() < best.cost() ? relay : best;
        }
        return best;
    }

    private static Relay inLegs(int fours, int steps, int legs, int width) {
        return new Relay(fours, steps, 2 * Math.ceilDiv(steps, 2 * legs), width);
    }

    List<Launch> launches() {
        List<Launch> launches = new ArrayList<>();
        for (int leg = 0; leg < legs(); leg += width) {
            launches.add(new Launch(Math.min(width, legs() - leg), leg % fours, leg / fours * legSteps));
        }
        return launches;
    }

    private int legs() {
        return fours * Math.ceilDiv(steps, legSteps);
    }

    /** The time, in steps. */
    private int cost() {
        return Math.ceilDiv(legs(), width) * (legSteps + OVERHEAD_STEPS);
    }
}
