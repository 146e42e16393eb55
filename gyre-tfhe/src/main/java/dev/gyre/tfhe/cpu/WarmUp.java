package dev.gyre.tfhe.cpu;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Gets one vector kernel compiled by C2 with as few slow, boxed calls as possible. C2 takes a method after 5,000 calls,
 * and idle calls count; a few real ones among them give it a profile.
 */
final class WarmUp {
    private static final int IDLE_CALLS = 300, PROFILE_ROUNDS = 25;

    /** Far below the 50 ms after which HotSpot drops an idle method from its compile queue. */
    private static final Duration PAUSE = Duration.ofMillis(2);

    /** A minute or more, which C2 can need on a crowded machine. Counting rounds and not time, a process that is suspended or starved does not give up. */
    private static final int PATIENCE = 30_000;

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final Consumer<Boolean> kernel;
    private int rounds;

    private WarmUp(Consumer<Boolean> kernel) {
        this.kernel = kernel;
    }

    /**
     * Returns true once no kernel allocates, or false if one still does after a long time.
     *
     * <p>It takes only a few at once. While C2's queue is long HotSpot profiles nothing else, and the code that loads
     * keys would stay slow.
     */
    static boolean compile(List<Consumer<Boolean>> kernels) throws InterruptedException {
        int atOnce = Math.max(2, Runtime.getRuntime().availableProcessors() / 2);
        Queue<Consumer<Boolean>> waiting = new ArrayDeque<>(kernels);
        List<WarmUp> active = new ArrayList<>();
        while (!waiting.isEmpty() || !active.isEmpty()) {
            while (!waiting.isEmpty() && active.size() < atOnce) active.add(new WarmUp(waiting.remove()));
            if (active.getFirst().rounds > PATIENCE) return false;
            active.removeIf(WarmUp::round);
            Thread.sleep(PAUSE);
        }
        return true;
    }

    /** Returns whether the kernel is compiled. Once it has a profile, real calls serve only to find that out. */
    private boolean round() {
        rounds++;
        if (rounds <= PROFILE_ROUNDS || rounds % 8 == 0) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            kernel.accept(false);
            if (THREADS.getCurrentThreadAllocatedBytes() == before) return true;
        }
        for (int call = 0; call < IDLE_CALLS; call++) kernel.accept(true);
        return false;
    }
}
