package dev.gyre.bench;

import static dev.gyre.IntType.UINT32;
import static dev.gyre.ServerKey.Feature.COMPRESSION;
import static dev.gyre.ServerKey.Feature.DECOMPRESSION;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Program;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.bench.measure.Timing;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.tfhe.cpu.CpuKernels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Compression and decompression through the engine, from the Java heap and back. A unit is a block. The results of
 * decompression are packed again, which costs little beside it. Every result is decrypted and checked.
 */
final class CompressionSuite implements Suite {
    private static final Program COPY = Program.trace(p -> p.output("x", p.input("x", UINT32)));
    private static final int RUNS = 3;

    @Override
    public void run(Device device, Consumer<Measurement> report) throws IOException {
        int rows = 10_000;
        int unpackedRows = 1056;
        if (device instanceof HostDevice host) {
            CpuKernels.awaitFullSpeed();
            rows = 512 * host.threads();
            unpackedRows = 4 * host.threads();
        }
        ClientKey client = ClientKey.generate();
        long[] values = new SplittableRandom(1).longs(rows, 0, 1L << 32).toArray();
        Ciphertext fresh = client.encrypt(UINT32, values);
        EngineOptions options = EngineOptions.defaults().withDevices(List.of(device));
        try (Engine engine = Engine.open(client.serverKey(COMPRESSION, DECOMPRESSION), options)) {
            Ciphertext packed = engine.compress(fresh);
            ByteArrayOutputStream stored = new ByteArrayOutputStream();
            packed.save(stored);
            report.accept(measure("compress", device, client, values, () -> engine.compress(fresh))
                    .with("bytes", stored.size()));

            Map<String, Ciphertext> some = Map.of("x", packed.slice(0, unpackedRows));
            Supplier<Ciphertext> unpack = () ->
                    Objects.requireNonNull(engine.runCompressed(COPY, some).get("x"));
            engine.runCompressed(COPY, some); // Makes the key resident.
            report.accept(measure("decompress", device, client, Arrays.copyOf(values, unpackedRows), unpack));
        }
    }

    private static Measurement measure(
            String name, Device device, ClientKey client, long[] values, Supplier<Ciphertext> work) {
        List<Ciphertext> results = new ArrayList<>();
        double seconds = Timing.medianSeconds(RUNS, () -> results.add(work.get()));
        if (!results.stream().allMatch(result -> Arrays.equals(client.decryptLongs(result), values))) {
            throw new IllegalStateException(name + " changed a value on " + device);
        }
        int blocks = Math.multiplyExact(values.length, UINT32.blocks());
        return Measurement.of(name, device.name(), blocks, blocks, seconds);
    }
}
