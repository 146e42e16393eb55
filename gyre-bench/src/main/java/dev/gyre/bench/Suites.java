package dev.gyre.bench;

import static java.util.stream.Collectors.joining;

import dev.gyre.DealtKeys;
import dev.gyre.bench.f128.Fft128Suite;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.cli.Benchmarks;
import dev.gyre.runtime.Device;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** The table of suites. */
public final class Suites implements Benchmarks {
    private final Map<String, Suite> suites = Map.ofEntries(
            Map.entry("bootstrap", BootstrapSuite::run),
            Map.entry("client", new ClientSuite()),
            Map.entry("compression", new CompressionSuite()),
            Map.entry("contraction", ContractionSuite::run),
            Map.entry("fft128", new Fft128Suite()),
            Map.entry("integer", IntegerSuite::run),
            Map.entry("pool", new PoolSuite()),
            Map.entry("proxy", new ProxySuite()),
            Map.entry("shares", new SharesSuite(DealtKeys::generate)));

    @Override
    public Set<String> suites() {
        Set<String> names = new TreeSet<>(suites.keySet());
        names.addAll(List.of("model", "sql", "tpch"));
        return names;
    }

    @Override
    public List<String> parts(String suite) {
        return switch (suite) {
            case "sql" -> SqlSuite.PARTS;
            case "tpch" -> TpchSuite.PARTS;
            default -> List.of();
        };
    }

    @Override
    public String run(String suite, Device device, SqlOptions sql, PrintWriter lines) throws IOException {
        List<Measurement> rows = new ArrayList<>();
        Suite chosen = switch (suite) {
            case "model" -> new ModelSuite(sql);
            case "sql" -> new SqlSuite(sql);
            case "tpch" -> new TpchSuite(sql);
            default -> Objects.requireNonNull(suites.get(suite));
        };
        chosen.run(device, row -> {
            rows.add(row);
            lines.println(row.toText());
            lines.flush();
        });
        return rows.stream().map(Measurement::toJson).collect(joining(",\n  ", "[\n  ", "\n]"));
    }
}
