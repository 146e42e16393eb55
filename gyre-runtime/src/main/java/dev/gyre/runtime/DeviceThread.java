package dev.gyre.runtime;

/** A thread that runs a host device's work. */
final class DeviceThread extends Thread {
    /** The thread's number among its device's workers, or -1 if it runs a stream. */
    final int worker;

    DeviceThread(Runnable task, String name, int worker) {
        super(null, task, name, 0, false);
        this.worker = worker;
        setDaemon(true);
    }
}
