package dev.gyre.internal.engine;

import dev.gyre.runtime.Device;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Lets runs onto a device, first come first served, while their memory and keys fit together. So runs of any number of
 * engines that share a device wait for each other rather than run out of memory.
 */
public final class Admission {
    private static final Map<Device, Admission> OF_DEVICE = Collections.synchronizedMap(new WeakHashMap<>());

    private final long limit;
    private final Deque<Ticket> waiting = new ArrayDeque<>();
    private final List<Ticket> admitted = new ArrayList<>();

    private Admission(long limit) {
        this.limit = limit;
    }

    /** Waits until the site's device has room for its key and so many bytes more. */
    public static Ticket await(Site site, long bytes) throws InterruptedException {
        Admission admission = OF_DEVICE.computeIfAbsent(
                site.device(), device -> new Admission(device.memory().limit()));
        return admission.admit(admission.new Ticket(site, bytes));
    }

    private synchronized Ticket admit(Ticket ticket) throws InterruptedException {
        waiting.add(ticket);
        try {
            while (!ticket.equals(waiting.peek()) || !fitsWith(ticket)) {
                wait();
            }
            admitted.add(ticket);
            return ticket;
        } finally {
            waiting.remove(ticket);
            notifyAll();
        }
    }

    private boolean fitsWith(Ticket newcomer) {
        Set<Object> keys = Collections.newSetFromMap(new IdentityHashMap<>());
        long bytes = newcomer.count(keys);
        for (Ticket ticket : admitted) {
            bytes += ticket.count(keys);
        }
        return admitted.isEmpty() || bytes <= limit;
    }

    private synchronized void release(Ticket ticket) {
        admitted.remove(ticket);
        notifyAll();
    }

    /** A place on the device, until it is closed. */
    public final class Ticket implements AutoCloseable {
        private final Site site;
        private final long bytes;

        private Ticket(Site site, long bytes) {
            this.site = site;
            this.bytes = bytes;
        }

        /** Its bytes, with its key's unless that is already among {@code keys}. */
        private long count(Set<Object> keys) {
            return bytes + (keys.add(site.key()) ? site.capacity().keyBytes() : 0);
        }

        @Override
        public void close() {
            release(this);
        }
    }
}
