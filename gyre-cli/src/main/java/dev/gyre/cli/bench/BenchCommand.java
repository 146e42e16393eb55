package dev.gyre.cli.bench;

import static java.util.stream.Collectors.joining;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code gyre bench}. */
@Command(name = "bench", description = "Measure speed on this machine.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class BenchCommand implements Callable<Integer> {
    private static final Map<String, Suite> SUITES = new TreeMap<>();

    static {
        SUITES.put("bootstrap", BootstrapSuite::run);
        SUITES.put("client", new ClientSuite());
        SUITES.put("compression", new CompressionSuite());

        SUITES.put("contraction", ContractionSuite::run);

        SUITES.put("fft128", new Fft128Suite());

        SUITES.put("integer", IntegerSuite::run);

        SUITES.put("pool", new PoolSuite());

        SUITES.put("sql", new SqlSuite());
    }

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "SUITE", completionCandidates = Names.class, description = "${COMPLETION-CANDIDATES}")
    String name;

    @Option(names = "--json", description = "Print an array of objects.")
    boolean json;

    @Option(names = "--device", paramLabel = "DEVICE", description = "auto (the default), cpu, cuda or cuda:N.")
    String deviceName = "auto";

    @Option(names = "--threads", paramLabel = "N", description = "CPU threads. Default: one for each core.")
    int threads = DeviceOptions.defaults().threads();

    @Override
    public Integer call() throws IOException {
        Suite suite = SUITES.get(name);
        if (suite == null) {
            throw new CommandLine.ParameterException(
                    spec.commandLine(), "Unknown suite '" + name + "': use " + String.join(", ", SUITES.keySet()));
        }
        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        List<Measurement> rows = new ArrayList<>();
        try (Device device = Devices.open(deviceName, DeviceOptions.defaults().withThreads(threads))) {
            err.println("Device: " + device);
            err.flush();
            suite.run(device, row -> {
                rows.add(row);
                PrintWriter text = json ? err : out;
                text.println(row.toText());
                text.flush();
            });
        }
        if (json) {
            out.println(rows.stream().map(Measurement::toJson).collect(joining(",\n  ", "[\n  ", "\n]")));
            out.flush();
        }
        return 0;
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return SUITES.keySet().iterator();
        }
    }
}
