package dev.gyre.bench;

import dev.gyre.DealtKeys;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Progress;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.bench.measure.Timing;
import dev.gyre.runtime.Device;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Parts;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Rows;
import dev.gyre.sql.Tables;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decryption in shares, of a result of 100 values of 32 bits, from file to file on one thread. The unit is a value. Four
 * of seven is the dearest sharing. The device only makes the result, which takes 800 bootstraps of 128 bits.
 */
record SharesSuite(BiFunction<Integer, Integer, DealtKeys> dealer) implements Suite {
    private static final int VALUES = 100;
    private static final int RUNS = 3;

    private interface FileWork {
        void run() throws IOException;
    }

    @Override
    public void run(Device device, Consumer<Measurement> report) throws IOException {
        Path folder = Files.createTempDirectory("gyre-bench-");
        try {
            measure(2, 3, device, folder, report);
            measure(4, 7, device, folder, report);
        } finally {
            try (Stream<Path> files = Files.list(folder)) {
                for (Path file : files.toList()) Files.delete(file);
            }
            Files.delete(folder);
        }
    }

    private void measure(int threshold, int parties, Device device, Path folder, Consumer<Measurement> report)
            throws IOException {
        DealtKeys keys = dealer.apply(threshold, parties);
        String name = threshold + "-of-" + parties;
        String csv = new SplittableRandom(1)
                .longs(VALUES, 0, 1L << 32)
                .mapToObj(Long::toString)
                .collect(Collectors.joining("\n", "x\n", "\n"));
        Path table = folder.resolve(name + ".gyre"), result = folder.resolve("result.gyre");
        CsvOptions options = CsvOptions.builder()
                .schema(Files.writeString(folder.resolve("schema"), "x = uint32 not null\n"))
                .build();
        Tables.encrypt(
                Files.writeString(folder.resolve("x.csv"), csv), keys.publicKey(), table, options, Progress.NONE);
        try (Engine engine =
                Engine.open(keys.serverKey(), EngineOptions.defaults().withDevices(List.of(device)))) {
            Tables.query(
                    List.of(table),
                    "SELECT x FROM t",
                    engine,
                    result,
                    QueryOptions.defaults().withRevealRows(true),
                    Progress.NONE);
        }

        List<Path> parts = new ArrayList<>();
        for (int party = 0; party < threshold; party++) {
            parts.add(folder.resolve("part" + party + ".gyre"));
            Parts.make(result, keys.shares().get(party), parts.getLast(), _ -> {});
        }
        StringWriter answer = new StringWriter();
        Rows rows = Parts.decrypt(result, parts);
        Tables.writeCsv(rows, answer);
        if (!answer.toString().equals(csv)) throw new IllegalStateException("the parts give other values");
        report.accept(
                time("part-" + name, () -> Parts.make(result, keys.shares().getFirst(), parts.getFirst(), _ -> {})));
        report.accept(time("combine-" + name, () -> Parts.decrypt(result, parts)));
    }

    private Measurement time(String name, FileWork work) {
        double seconds = Timing.medianSeconds(RUNS, () -> {
            try {
                work.run();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        return Measurement.of(name, "cpu", VALUES, VALUES, seconds).with("threads", 1);
    }
}
