package dev.gyre.server.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FairQueueTest {
    @Test
    void ownersTakeTurnsHoweverMuchEachHasQueued() throws InterruptedException {
        FairQueue<String> queue = new FairQueue<>(1);
        Stream.of("a1", "a2", "a3", "a4", "b1", "b2", "c1").forEach(work -> queue.add(work.substring(0, 1), work));
        List<String> order = new ArrayList<>();
        while (order.size() < 7) {
            order.add(queue.take());
            queue.finished(order.getLast().substring(0, 1));
        }
        assertThat(order).containsExactly("a1", "b1", "c1", "a2", "b2", "a3", "a4");
    }
}
