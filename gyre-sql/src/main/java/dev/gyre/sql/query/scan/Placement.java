package dev.gyre.sql.query.scan;

import java.util.ArrayList;
import java.util.List;

/**
 * Which totals the rows of one task go to. A <em>slot</em> is one set of totals, and has one or more places. Rows of
 * different partitions never share a place, and where the query gives rows, no two rows do.
 */
record Placement(List<Stretch> stretches, int slots) {
    /**
     * Neighbouring rows of a partition that go to one slot.
     *
     * @param place where they are added up; or, if each row has its own, the first one's
     */
    record Stretch(int partition, int from, int to, int slot, int place) {}

    /**
     * The limits that placing keeps to.
     *
     * @param rows in a slot
     * @param places in a slot
     * @param slots in a task
     * @param stretches in a task
     */
    record Room(int rows, int places, int slots, int stretches) {}

    /** Fills slots in order, and starts another task whenever one is full. */
    static List<Placement> of(List<Integer> partitions, Room room) {
        List<Placement> tasks = new ArrayList<>();
        List<Stretch> stretches = new ArrayList<>();
        int slot = 0, place = 0, held = 0;
        for (int partition = 0; partition < partitions.size(); partition++) {
            for (int from = 0, size = partitions.get(partition); from < size; ) {
                if (held == room.rows() || place == room.places() || stretches.size() == room.stretches()) {
                    slot++;
                    place = 0;
                    held = 0;
                }
                if (slot == room.slots() || stretches.size() == room.stretches()) {
                    tasks.add(new Placement(stretches, slot));
                    stretches = new ArrayList<>();
                    slot = 0;
                }
                int rows = Math.min(size - from, room.rows() - held);
                stretches.add(new Stretch(partition, from, from + rows, slot, place++));
                from += rows;
                held += rows;
            }
        }
        if (!stretches.isEmpty()) {
            tasks.add(new Placement(stretches, slot + 1));
        }
        return tasks;
    }

    long rows() {
        return stretches.stream()
                .mapToLong(stretch -> stretch.to() - stretch.from())
                .sum();
    }
}
