package dev.gyre.cli;

import dev.gyre.Progress;
import java.time.Duration;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/**
 * A progress bar with the time left. On a terminal it is redrawn in place and wiped at the end; in a log it is a line
 * every ten seconds. Short work shows none.
 */
final class Meter implements Progress, AutoCloseable {
    private static final Duration REDRAW = Duration.ofMillis(500);
    private static final Duration LOG_LINE = Duration.ofSeconds(10);
    private static final int WIDEST = 100;

    private final Terminal terminal;
    private final String task;
    private final Duration interval;
    private final long started = System.nanoTime();
    private final Object screen = new Object();
    private @Nullable ProgressBar bar;
    private long done;
    private boolean drawn;
    private boolean closed;

    Meter(Terminal terminal, String task) {
        this.terminal = terminal;
        this.task = task;
        this.interval = terminal.columns() > 0 ? REDRAW : LOG_LINE;
    }

    @Override
    public synchronized void report(long done, long total) {
        if (bar == null) {
            bar = ProgressBar.builder()
                    .setTaskName(task)
                    .setInitialMax(Math.max(1, total))
                    .setStyle(ProgressBarStyle.ASCII)
                    .setUpdateIntervalMillis((int) interval.toMillis())
                    .continuousUpdate()
                    .setConsumer(new DelegatingProgressBarConsumer(this::draw, width()))
                    .build();
        }
        this.done = done;
        bar.maxHint(Math.max(1, total)).stepTo(done);
    }

    /** The last count that was reported. */
    synchronized long done() {
        return done;
    }

    double seconds() {
        return (System.nanoTime() - started) / 1e9;
    }

    private int width() {
        return terminal.columns() > 0 ? Math.clamp(terminal.columns() - 1, 1, WIDEST) : WIDEST;
    }

    /** Runs on the bar's own thread. */
    private void draw(String line) {
        synchronized (screen) {
            if (!closed && System.nanoTime() - started >= interval.toNanos() / 2) {
                terminal.err().print(terminal.columns() > 0 ? "\r" + line : line + "\n");
                terminal.err().flush();
                drawn = true;
            }
        }
    }

    @Override
    public synchronized void close() {
        synchronized (screen) {
            closed = true;
            if (drawn && terminal.columns() > 0) {
                terminal.err().print("\r" + " ".repeat(width()) + "\r");
                terminal.err().flush();
            }
        }
        if (bar != null) {
            bar.close();
        }
    }
}
