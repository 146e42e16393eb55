package dev.gyre.bench.f128;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.bench.measure.Timing;
import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.cpu.CpuKernels;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.f128.Fft128;
import dev.gyre.tfhe.squash.SquashKey;
import dev.gyre.tfhe.squash.SquashSecret;
import dev.gyre.tfhe.squash.Squasher;
import dev.gyre.tfhe.squash.Squashing;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * The 128-bit path at N = 2048, with data on the device: transforms from the torus, conversions of the seeded key, and
 * keyswitches with 128-bit bootstraps. All that is timed is then checked.
 */
public final class Fft128Suite implements Suite {
    @Override
    public void run(Device device, Consumer<Measurement> report) {
        boolean gpu = device instanceof CudaDevice;
        if (!gpu) {
            // Or the JIT would still be busy with the ordinary kernels.
            CpuKernels.awaitFullSpeed();
        }
        try (Stream stream = device.stream()) {
            report.accept(forward(stream, gpu ? 8192 : 1024));
            Owner owner = Owner.create();
            SquashKey key = SquashKey.generate(owner.secret().small(), owner.squash(), owner.random());
            EvaluationKeys keys = owner.secret().evaluationKeys(owner.random());
            Squasher squasher = Backend.of(device).squasher(keys.parameters(), () -> keys, () -> key);
            report.accept(convert(stream, squasher));
            for (long batch : gpu ? new long[] {1, 32, squasher.width(), 1024} : new long[] {1, 2 * squasher.width()}) {
                report.accept(bootstrap(stream, squasher, owner, (int) batch));
            }
        }
    }

    private record Owner(SecretKeys secret, SquashSecret squash, SecretRandom random) {
        static Owner create() {
            SecretRandom random = SecretRandom.create();
            return new Owner(
                    SecretKeys.generate(Parameters.DEFAULT, random),
                    new SquashSecret(BinarySecret.generate(SquashSecret.BITS, random)),
                    random);
        }
    }

    private static Measurement forward(Stream stream, int batch) {
        long[] words = new SplittableRandom(1)
                .longs((long) batch * Squashing.SIZE.torusLongs())
                .toArray();
        Fft128 fft = Backend.of(stream.device()).fft128(stream, Squashing.SIZE);
        try (Scratch scratch = stream.scratch()) {
            Span<Long> polynomials = scratch.upload(Span.of(words));
            Span<Double> spectra = scratch.allocate(DOUBLE, words.length);
            double seconds = time(stream, 10, 21, () -> fft.forwardTorus(polynomials, spectra));
            stream.zero(polynomials);
            fft.backwardTorus(spectra, polynomials);
            long[] back = stream.readLongs(polynomials);
            for (int at = 0; at < words.length; at += 2) {
                long error = back[at] - words[at];
                long borrow = Long.compareUnsigned(back[at], words[at]) < 0 ? 1 : 0;
                if (back[at + 1] - words[at + 1] - borrow != error >> 63 || Math.abs(error) > 1 << 28) {
                    throw new IllegalStateException("coefficient " + at / 2 + " came back with under 100 bits right");
                }
            }
            return Measurement.of("fft128-forward", stream.device().name(), batch, batch, seconds);
        }
    }

    /** The first run, which is not timed, also hashes the key. */
    private static Measurement convert(Stream stream, Squasher squasher) {
        double seconds = time(stream, 1, 3, () -> {
            stream.device().cache().clear();
            squasher.hold(stream).close();
        });
        return Measurement.of("convert-key128", stream.device().name(), 1, 1, seconds);
    }

    private static Measurement bootstrap(Stream stream, Squasher squasher, Owner owner, int batch) {
        byte[] values = new byte[batch];
        for (int i = 0; i < batch; i++) {
            values[i] = (byte) ((7 * i + 5) % 16);
        }
        try (Scratch scratch = stream.scratch()) {
            Span<Long> blocks = scratch.upload(
                    Span.of(owner.secret().encrypt(values, owner.random()).expand(0, batch)));
            Span<Long> squashed = scratch.allocate(LONG, (long) batch * Squashing.BLOCK_LONGS);
            double seconds = time(stream, 1, 3, () -> squasher.squash(stream, blocks, squashed));
            long[] words = stream.readLongs(squashed);
            for (int i = 0; i < batch; i++) {
                if (owner.squash().decrypt(words, i * Squashing.BLOCK_LONGS) != values[i]) {
                    throw new IllegalStateException("squashed block " + i + " of " + batch + " decrypts wrongly");
                }
            }
            return Measurement.of("bootstrap128", stream.device().name(), batch, batch, seconds);
        }
    }

    private static double time(Stream stream, int warmUps, int runs, Runnable queue) {
        Runnable once = () -> {
            queue.run();
            stream.synchronize();
        };
        for (int i = 0; i < warmUps; i++) {
            once.run();
        }
        return Timing.medianSeconds(runs, once);
    }
}
