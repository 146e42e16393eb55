package dev.gyre.bench;

import static dev.gyre.IntType.UINT32;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.ServerKey;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.bench.measure.Timing;
import dev.gyre.runtime.Device;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;

/**
 * The owner's side, which never uses a GPU. Keys are made on all cores and timed once, the first in a cold JVM, as a
 * user meets them; their unit is a key. Encryption and decryption run on one thread, and their unit is a block.
 */
final class ClientSuite implements Suite {
    private static final String CPU = "cpu";
    private static final int ROWS = 4096;
    private static final int BLOCKS = ROWS * UINT32.blocks();
    private static final int RUNS = 5;

    private final long[] values =
            new SplittableRandom(1).longs(ROWS, 0, 1L << 32).toArray();

    @Override
    public void run(Device device, Consumer<Measurement> report) {
        report.accept(keygen("keygen", ClientKey.Profile.THROUGHPUT));
        report.accept(keygen("keygen-multi-bit", ClientKey.Profile.LATENCY));
        ClientKey client = ClientKey.generate();
        try (ForkJoinPool oneThread = new ForkJoinPool(1)) {
            // Parallel streams stay in the pool that they were started from. Unlike a task's, this join lends no
            // thread.
            CompletableFuture.runAsync(
                            () -> {
                                encryption("", client, client, report);
                                encryption("-public", client.publicKey(), client, report);
                            },
                            oneThread)
                    .join();
        }
    }

    /** All that {@code gyre keygen} makes. */
    private static Measurement keygen(String name, ClientKey.Profile profile) {
        double seconds = Timing.seconds(() -> {
            ClientKey client = ClientKey.generate(profile);
            client.serverKey(ServerKey.Feature.COMPRESSION);
            client.publicKey();
        });
        return Measurement.of(name, CPU, 1, 1, seconds)
                .with("threads", Runtime.getRuntime().availableProcessors());
    }

    private void encryption(String suffix, EncryptionKey key, ClientKey client, Consumer<Measurement> report) {
        Ciphertext warm = key.encrypt(UINT32, values);
        Runnable decrypt = () -> {
            if (!Arrays.equals(client.decryptLongs(warm), values)) {
                throw new IllegalStateException("what " + key + " encrypted decrypts to other values");
            }
        };
        decrypt.run();
        report.accept(onOneThread("encrypt" + suffix, () -> key.encrypt(UINT32, values)));
        report.accept(onOneThread("decrypt" + suffix, decrypt));
    }

    private static Measurement onOneThread(String name, Runnable work) {
        return Measurement.of(name, CPU, BLOCKS, BLOCKS, Timing.medianSeconds(RUNS, work))
                .with("threads", 1);
    }
}
