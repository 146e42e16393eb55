package dev.gyre.cli;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceLoader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "bench", description = "Measure speed on this machine.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class BenchCommand extends Subcommand {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "SUITE", completionCandidates = SuiteNames.class, description = "${COMPLETION-CANDIDATES}")
    String suite;

    @Option(names = "--json", description = "Print an array of objects.")
    boolean json;

    @Option(names = "--device", paramLabel = "DEVICE", description = "auto (the default), cpu, cuda or cuda:N.")
    String deviceName = "auto";

    @Option(names = "--threads", paramLabel = "N", description = "CPU threads. Default: one for each core.")
    int threads = DeviceOptions.defaults().threads();

    @Override
    void run(Terminal terminal) throws IOException {
        Benchmarks benchmarks = ServiceLoader.load(Benchmarks.class)
                .findFirst()
                .orElseThrow(() -> new ParameterException(
                        spec.commandLine(), "the benchmarks need gyre-bench.jar on the class path"));
        if (!benchmarks.suites().contains(suite)) {
            throw new ParameterException(
                    spec.commandLine(), "Unknown suite '" + suite + "': use " + String.join(", ", benchmarks.suites()));
        }
        try (Device device = Devices.open(deviceName, DeviceOptions.defaults().withThreads(threads))) {
            terminal.say("Device: " + device);
            PrintWriter lines = json ? terminal.err() : spec.commandLine().getOut();
            String figures = benchmarks.run(suite, device, lines);
            terminal.print(json ? figures.lines().toList() : List.of());
        }
    }

    static final class SuiteNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return ServiceLoader.load(Benchmarks.class).stream()
                    .flatMap(provider -> provider.get().suites().stream())
                    .iterator();
        }
    }
}
