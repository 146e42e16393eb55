package dev.gyre.cli;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "PART",
            description =
                    "What to measure. For sql: q6, hidden, lookup, q1 or encrypt. For tpch: q1 to q22. Default: all.")
    List<String> only = new ArrayList<>();

    @Option(
            names = "--rows",
            paramLabel = "N",
            description = "For sql, tpch and model: the rows. Default on a GPU: 6 million for sql, 600,000 for tpch.")
    long rows;

    @Option(names = "--folder", paramLabel = "DIR", description = "For sql: keep keys and tables here, for later runs.")
    @Nullable
    Path folder;

    @Mixin
    MethodFlag method;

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
        if (rows < 0) {
            throw new ParameterException(spec.commandLine(), "--rows cannot be negative");
        }
        List<String> known = benchmarks.parts(suite);
        List<String> parts = only.isEmpty()
                ? known
                : only.stream().map(part -> part.toLowerCase(Locale.ROOT)).toList();
        if (!known.containsAll(parts)) {
            throw new ParameterException(
                    spec.commandLine(),
                    known.isEmpty()
                            ? "--only is not for the suite " + suite
                            : "--only takes " + String.join(", ", known) + " for the suite " + suite);
        }
        try (Device device = Devices.open(deviceName, DeviceOptions.defaults().withThreads(threads))) {
            terminal.say("Device: " + device);
            PrintWriter lines = json ? terminal.err() : spec.commandLine().getOut();
            String figures =
                    benchmarks.run(suite, device, new Benchmarks.SqlOptions(parts, rows, method.method, folder), lines);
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
