package dev.gyre.spark.internal;

import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.resource.ResourceInformation;

/**
 * An executor's engines. All tasks with the same key and devices share one, which stays open between tasks and queries,
 * until its devices are wanted for another key.
 */
final class ExecutorEngines {
    private record Use(SharedKey key, String devices) {}

    private static final class Shared {
        final Engine engine;
        int tasks;

        Shared(Engine engine) {
            this.engine = engine;
        }
    }

    private static final Map<Use, Shared> OPEN = new HashMap<>();

    private ExecutorEngines() {}

    /** The names of the GPUs among a task's resources, or else of the CPU. */
    static String devices(Map<String, ResourceInformation> resources) {
        ResourceInformation gpus = resources.get("gpu");
        if (gpus == null || gpus.addresses().length == 0) {
            return "cpu";
        }
        return Arrays.stream(gpus.addresses())
                .map(ExecutorEngines::gpu)
                .sorted()
                .collect(Collectors.joining(","));
    }

    private static String gpu(String address) {
        if (!address.matches("\\d{1,9}")) {
            throw new GyreException("Spark assigned the GPU '" + address
                    + "', which is not a number; have the discovery script list CUDA's device numbers");
        }
        return "cuda:" + address;
    }

    /** A task's work on an engine. It gives the name of the file that it wrote. */
    interface Work {
        String run(Engine engine) throws IOException;
    }

    static String with(SharedKey key, String devices, long memoryLimit, Work work) throws IOException {
        Shared shared = take(new Use(key, devices), memoryLimit);
        try {
            return work.run(shared.engine);
        } finally {
            giveBack(shared);
        }
    }

    static synchronized void release(SharedKey key) {
        closeIdle(use -> use.key().equals(key));
    }

    private static synchronized Shared take(Use use, long memoryLimit) throws IOException {
        Shared shared = OPEN.get(use);
        if (shared == null) {
            closeIdle(other -> other.devices().equals(use.devices()));
            EngineOptions options =
                    EngineOptions.defaults().withDevices(use.devices()).withMemoryLimit(memoryLimit);
            shared = new Shared(Engine.open(use.key().load(), options));
            OPEN.put(use, shared);
        }
        shared.tasks++;
        return shared;
    }

    private static synchronized void giveBack(Shared shared) {
        shared.tasks--;
    }

    private static void closeIdle(Predicate<Use> which) {
        for (Map.Entry<Use, Shared> open : Map.copyOf(OPEN).entrySet()) {
            if (open.getValue().tasks == 0 && which.test(open.getKey())) {
                OPEN.remove(open.getKey());
                open.getValue().engine.close();
            }
        }
    }
}
