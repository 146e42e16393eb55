package dev.gyre.server.jobs;

import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.ServerKey;
import dev.gyre.container.IoConsumer;
import dev.gyre.container.IoFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * An open engine for each server key in use, all on the same devices. So a key is read once, and stays on a device until
 * others need the room. Beyond {@link #IDLE} engines that no query is using, the one that rested longest is closed.
 */
public final class EnginePool implements AutoCloseable {
    private static final int IDLE = 16;

    private static final class Entry {
        int users;

        @Nullable
        Engine engine;
    }

    private final EngineOptions options;
    private final IoFunction<Path, ServerKey> keyReader;
    private final Map<Path, Entry> entries = new LinkedHashMap<>(IDLE, 0.75f, true);
    private final LongAdder loads = new LongAdder();

    /** The options name devices that the caller has opened. */
    public EnginePool(EngineOptions options, IoFunction<Path, ServerKey> keyReader) {
        this.options = options;
        this.keyReader = keyReader;
    }

    /** How often a key was read from the disk. */
    public long loads() {
        return loads.sum();
    }

    void use(Path key, IoConsumer<Engine> work) throws IOException {
        Entry entry;
        synchronized (this) {
            entry = entries.computeIfAbsent(key, _ -> new Entry());
            entry.users++;
        }
        try {
            Engine engine;
            synchronized (entry) {
                if (entry.engine == null) {
                    entry.engine = Engine.open(keyReader.apply(key), options);
                    loads.increment();
                }
                engine = entry.engine;
            }
            work.accept(engine);
        } finally {
            synchronized (this) {
                entry.users--;
                closeIdle(IDLE);
            }
        }
    }

    /** Also closes those whose key has been dropped. */
    synchronized void closeIdle(int kept) {
        List<Path> idle = entries.entrySet().stream()
                .filter(entry -> entry.getValue().users == 0)
                .map(Map.Entry::getKey)
                .toList();
        for (int i = 0; i < idle.size(); i++) {
            if (i < idle.size() - kept || !Files.exists(idle.get(i))) {
                Engine engine = Objects.requireNonNull(entries.remove(idle.get(i))).engine;
                if (engine != null) {
                    engine.close();
                }
            }
        }
    }

    @Override
    public void close() {
        closeIdle(0);
    }
}
