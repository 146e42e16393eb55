package dev.gyre.server.jobs;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Work that waits for a worker. Each owner's is taken in order. The turn goes to the owner with the least work running,
 * and among those to the one who has waited longest since their last turn.
 */
final class FairQueue<T> {
    private final class Lane {
        final Deque<T> waiting = new ArrayDeque<>();
        int running;
        long lastTurn;
    }

    private final int runningPerOwner;
    private final Map<String, Lane> lanes = new LinkedHashMap<>();
    private long turns;

    FairQueue(int runningPerOwner) {
        this.runningPerOwner = runningPerOwner;
    }

    synchronized void add(String owner, T work) {
        lane(owner).waiting.add(work);
        notifyAll();
    }

    /** Whether the work was still waiting. */
    synchronized boolean remove(String owner, T work) {
        return lane(owner).waiting.remove(work);
    }

    /** Waits for work. The caller says when it has {@linkplain #finished ended}. */
    synchronized T take() throws InterruptedException {
        while (true) {
            Lane next = lanes.values().stream()
                    .filter(lane -> !lane.waiting.isEmpty() && lane.running < runningPerOwner)
                    .min(Comparator.<Lane>comparingInt(lane -> lane.running).thenComparingLong(lane -> lane.lastTurn))
                    .orElse(null);
            if (next != null) {
                next.running++;
                next.lastTurn = ++turns;
                return next.waiting.remove();
            }
            wait();
        }
    }

    synchronized void finished(String owner) {
        lane(owner).running--;
        notifyAll();
    }

    private Lane lane(String owner) {
        return lanes.computeIfAbsent(owner, _ -> new Lane());
    }
}
