package dev.gyre.internal.schedule;

import dev.gyre.container.KeyId;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Device;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets runs onto a device while their memory and keys fit together, so that runs of any number of engines wait for each
 * other rather than run out of memory. Owners take turns: however many runs one of them has queued, another's run waits
 * for at most one more of them. One owner's runs go in the order in which they came.
 */
final class Admission {
    private static final Map<Device, Admission> OF_DEVICE = Collections.synchronizedMap(new WeakHashMap<>());

    private final long limit;

    /** Each owner's waiting runs. The owner whose turn it is comes first. */
    private final SequencedMap<KeyId, Deque<Ticket>> waiting = new LinkedHashMap<>();

    private final List<Ticket> admitted = new ArrayList<>();

    /** A key on the device. Engines that were opened on one server key share it. */
    private record ResidentKey(ServerMaterial table, KeyKind<?> kind) {}

    private Admission(long limit) {
        this.limit = limit;
    }

    /** Waits until the device has room for these keys and so many bytes more or, if {@code alone}, runs nothing else. */
    static Ticket await(DeviceContext device, Set<KeyKind<?>> keys, long bytes, boolean alone)
            throws InterruptedException {
        Admission admission = OF_DEVICE.computeIfAbsent(
                device.device(), each -> new Admission(each.memory().limit()));
        return admission.admit(admission.new Ticket(device, keys, bytes, alone));
    }

    private synchronized Ticket admit(Ticket ticket) throws InterruptedException {
        KeyId owner = ticket.device.key().id();
        Deque<Ticket> queue = waiting.computeIfAbsent(owner, _ -> new ArrayDeque<>());
        queue.add(ticket);
        try {
            while (!ticket.equals(next()) || !fitsDevice(ticket)) {
                wait();
            }
            admitted.add(ticket);
            waiting.putLast(owner, queue);
            return ticket;
        } finally {
            queue.remove(ticket);
            if (queue.isEmpty()) {
                waiting.remove(owner);
            }
            notifyAll();
        }
    }

    /** An owner whose engine has used up its allowance holds up nobody else. */
    private @Nullable Ticket next() {
        return waiting.values().stream()
                .map(Deque::element)
                .filter(this::fitsAllowance)
                .findFirst()
                .orElse(null);
    }

    private boolean fitsAllowance(Ticket ticket) {
        List<Ticket> own = admitted.stream()
                .filter(other -> other.device.equals(ticket.device))
                .toList();
        return own.isEmpty() || bytes(own, ticket) <= ticket.device.capacity().allowance();
    }

    private boolean fitsDevice(Ticket ticket) {
        return admitted.isEmpty() || (!ticket.alone && !admitted.getFirst().alone && bytes(admitted, ticket) <= limit);
    }

    private static long bytes(List<Ticket> tickets, Ticket newcomer) {
        Map<ResidentKey, Long> keys = new HashMap<>(newcomer.keys);
        long bytes = newcomer.bytes;
        for (Ticket ticket : tickets) {
            keys.putAll(ticket.keys);
            bytes += ticket.bytes;
        }
        return bytes + keys.values().stream().mapToLong(Long::longValue).sum();
    }

    private synchronized void release(Ticket ticket) {
        admitted.remove(ticket);
        notifyAll();
    }

    /** A place on the device, until it is closed. */
    final class Ticket implements AutoCloseable {
        private final DeviceContext device;
        private final Map<ResidentKey, Long> keys = new HashMap<>();
        private final long bytes;
        private final boolean alone;

        private Ticket(DeviceContext device, Set<KeyKind<?>> kinds, long bytes, boolean alone) {
            this.device = device;
            this.bytes = bytes;
            this.alone = alone;
            kinds.forEach(kind -> keys.put(new ResidentKey(device.key(), kind), device.keyBytes(Set.of(kind))));
        }

        @Override
        public void close() {
            release(this);
        }
    }
}
