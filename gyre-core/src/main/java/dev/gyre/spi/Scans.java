package dev.gyre.spi;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.scan.FieldJob;
import dev.gyre.internal.scan.ScanJob;
import dev.gyre.internal.scan.ScanWorkload;
import dev.gyre.internal.scan.ScanningKey;
import dev.gyre.internal.schedule.Partition;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.scan.FieldColumn;
import dev.gyre.tfhe.scan.FieldKernels;
import dev.gyre.tfhe.scan.HiddenBits;
import dev.gyre.tfhe.scan.IntegerEncoding;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.Total;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;

/** Scans, for the modules above: the server runs them, and the key holder decrypts their totals. */
public final class Scans {
    private Scans() {}

    /** Whether the engine's server key can scan. */
    public static boolean available(Engine engine) {
        return Access.scheduler(engine).key().has(ScanningKey.KIND);
    }

    /** Throws the refusal, with its remedy, unless it can. */
    public static void require(Engine engine) {
        Access.scheduler(engine).key().require(ScanningKey.KIND);
    }

    /** Puts the scan's key on the devices, and readies their kernels, ahead of the first scan. */
    public static void preload(Engine engine) {
        Access.scheduler(engine).preload(ScanningKey.KIND);
    }

    /**
     * Runs a program over rows, on all of the engine's devices, and gives total {@code slot * outputs + output} for each
     * of so many slots. It reads no key but the scan's. The caller answers for the planes being under the engine's key,
     * and for no total holding more rows than its noise allows.
     *
     * @param progress counts rows
     * @throws GyreException if the key cannot scan, or the memory limit or the heap is too small
     */
    public static List<Total> run(
            Engine engine, ScanProgram program, List<ScanRows> rows, int slots, Progress progress) {
        return ScanJob.run(Access.scheduler(engine), program, rows, slots, progress);
    }

    /**
     * The most memory that {@link #run} takes on one device, beside the key. It throws as that would.
     *
     * @param storedPlanes the planes of the columns that it reads, used or not
     * @param joinedPlanes the same, for all the stripes of joined tables that any 2,048 neighbouring rows read
     * @param blockSlots the most slots that any 2,048 neighbouring rows go to
     */
    public static long peakBytes(
            Engine engine,
            ScanProgram program,
            int storedPlanes,
            int joinedPlanes,
            long rows,
            int slots,
            int blockSlots) {
        var workload = new ScanWorkload(
                program,
                Math.addExact(storedPlanes, joinedPlanes),
                joinedPlanes,
                (int) Math.min(rows, N),
                slots,
                blockSlots);
        return Partition.spread(
                        workload,
                        Math.ceilDiv(rows, N),
                        Access.scheduler(engine).devices())
                .peakBytes();
    }

    /**
     * Turns fields of totals into unsigned encrypted integers, a ciphertext for each column. The columns have equally many
     * rows, and the totals' noise is within {@link FieldKernels#MARGIN}.
     *
     * @param progress counts bootstraps: {@link FieldKernels#bootstraps} for each field
     */
    public static List<Ciphertext> fields(Engine engine, List<FieldColumn> columns, Progress progress) {
        return FieldJob.run(Access.scheduler(engine), columns, progress).stream()
                .map(Access::ciphertext)
                .toList();
    }

    /** What gives a total's integer, from 0 to 2^2048. Making it takes a millisecond or so; any thread may use it. */
    public static Function<Total, BigInteger> decryption(ClientKey key) {
        OwnerSecrets owner = Access.secrets(key);
        return owner.isSimulated() ? total -> IntegerEncoding.decode(total.body()) : ScanningKey.secret(owner)::decrypt;
    }

    /** A number's low bits, in two's complement, encrypted as rows for {@link HiddenBits}. */
    public static SeededRows hide(ClientKey key, BigInteger value, int bits) {
        OwnerSecrets owner = Access.secrets(key);
        SecretRandom random = SecretRandom.create();
        return owner.isSimulated()
                ? new SeededRows(ScanKey.SHAPE, random.maskSeed(), HiddenBits.plaintexts(value, bits))
                : ScanningKey.secret(owner)
                        .hide(value, bits, owner.keys().parameters().glweNoise(), random);
    }
}
