package dev.gyre.bench;

import dev.gyre.bench.measure.Measurement;
import dev.gyre.cli.Main;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What one run of the command took, as a process of its own with this one's Java options.
 *
 * @param peakBytes its largest resident size, or 0 where the system does not say
 */
record CommandRun(double seconds, double cpuSeconds, long peakBytes) {
    /** How often the process's CPU time and memory are read: they go when it ends. */
    private static final Duration POLL = Duration.ofMillis(10);

    /** Runs the command as if the machine had so many cores, with its messages in {@code log}, and throws if it fails. */
    static CommandRun of(int cores, List<String> arguments, Path log) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(
                "-XX:ActiveProcessorCount=" + cores,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(arguments);
        long start = System.nanoTime(), peak = 0;
        Duration cpu = Duration.ZERO;
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            while (!process.waitFor(POLL)) {
                cpu = process.info().totalCpuDuration().orElse(cpu);
                peak = Math.max(peak, peakBytes(process));
            }
        } catch (InterruptedException e) {
            process.destroy();
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        if (process.exitValue() != 0) {
            throw new IOException("gyre " + arguments.getFirst() + " failed: " + Files.readString(log));
        }
        return new CommandRun(seconds, cpu.toNanos() / 1e9, peak);
    }

    private static long peakBytes(Process process) {
        try {
            return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException _) {
            return 0;
        }
    }

    Measurement measurement(String name, String device, long rows) {
        return Measurement.of(name, device, rows, (double) rows, seconds)
                .with("rows_per_cpu_second", rows / cpuSeconds)
                .with("peak_bytes", peakBytes);
    }
}
