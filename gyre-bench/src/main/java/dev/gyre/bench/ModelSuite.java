package dev.gyre.bench;

import static dev.gyre.ServerKey.Feature.COMPRESSION;
import static java.util.stream.Collectors.joining;

import dev.gyre.ClientKey;
import dev.gyre.Progress;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.cli.Benchmarks.SqlOptions;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * Each row's label by 100 trees: with 177 splits in all, and full ones of depth 4. Each is timed as a whole process of
 * the command, and every label is checked. The unit is a row.
 */
record ModelSuite(SqlOptions options) implements Suite {
    private static final int TREES = 100;

    @Override
    public void run(Device device, Consumer<Measurement> report) throws IOException {
        Path folder = Files.createTempDirectory("gyre-bench");
        try {
            ClientKey key = ClientKey.generate();
            key.serverKey(COMPRESSION).save(folder.resolve("server.key"));
            long rows = device instanceof HostDevice host ? 16L * host.threads() : 1_024;
            report.accept(measure(177, options.rows() > 0 ? options.rows() : 2 * rows, device, key, folder));
            report.accept(measure(15 * TREES, options.rows() > 0 ? options.rows() : rows, device, key, folder));
        } finally {
            PathUtils.deleteDirectory(folder);
        }
    }

    private Measurement measure(int splits, long count, Device device, ClientKey key, Path folder) throws IOException {
        Random random = new Random(splits);
        RandomTrees trees = new RandomTrees(TREES, splits, random);
        List<int[]> rows = Stream.generate(() -> random.ints(RandomTrees.FEATURES, 0, 1 << RandomTrees.FEATURE_BITS)
                        .toArray())
                .limit(count)
                .toList();
        List<String> columns =
                IntStream.range(0, RandomTrees.FEATURES).mapToObj(i -> "x" + i).toList();
        List<String> lines = new ArrayList<>(List.of(String.join(",", columns)));
        rows.forEach(
                row -> lines.add(IntStream.of(row).mapToObj(Integer::toString).collect(joining(","))));
        CsvOptions.Builder types = CsvOptions.builder();
        columns.forEach(column -> types.type(column, "uint" + RandomTrees.FEATURE_BITS + " not null"));
        Path table = folder.resolve(splits + ".gyre"), result = folder.resolve("result.gyre");
        Tables.encrypt(Files.write(folder.resolve("rows.csv"), lines), key, table, types.build(), Progress.NONE);

        CommandRun run = CommandRun.of(
                device instanceof HostDevice host
                        ? host.threads()
                        : Runtime.getRuntime().availableProcessors(),
                List.of(
                        "query",
                        table.toString(),
                        "SELECT m(" + lines.getFirst() + ") FROM t",
                        "--model=m=" + Files.write(folder.resolve("m.onnx"), trees.onnx()),
                        "--key=" + folder.resolve("server.key"),
                        "--out=" + result,
                        "--device=" + device.name(),
                        "--method=" + options.method()),
                folder.resolve("command.log"));
        List<String> labels = Tables.decrypt(result, key).toList().stream()
                .map(row -> row.getFirst().toString())
                .toList();
        if (!labels.equals(
                rows.stream().map(row -> Integer.toString(trees.label(row))).toList())) {
            throw new IllegalStateException("the labels are not those that the trees give in the clear");
        }
        return run.measurement("trees_" + splits + "_splits", device.name(), count);
    }
}
