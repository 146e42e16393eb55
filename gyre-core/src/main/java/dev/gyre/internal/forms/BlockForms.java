package dev.gyre.internal.forms;

import dev.gyre.IntType;
import dev.gyre.container.KeyId;
import dev.gyre.container.SectionReader;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.CastBlocks;
import dev.gyre.internal.data.ClearBlocks;
import dev.gyre.internal.data.Decryptor;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.data.PackedBlocks;
import dev.gyre.internal.data.PlaneBlocks;
import dev.gyre.internal.data.PublicBlocks;
import dev.gyre.internal.data.SeededBlocks;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.squash.SquashedBlocks;
import dev.gyre.internal.squash.SquashedPhases;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import dev.gyre.tfhe.plane.PlaneCipher;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.function.BiFunction;

/** Every form of blocks has a row here. A form's code is the byte that names it in a file, and never changes. */
public final class BlockForms {
    @FunctionalInterface
    private interface FormReader<T> {
        T read(SectionReader in, IntType type, int count) throws IOException;
    }

    /**
     * @param real finds a run's phases with an owner's secrets
     * @param simulated finds them under a simulated key
     */
    private record BlockForm<T extends BlockData>(
            int code,
            Class<T> type,
            FormReader<T> reader,
            BiFunction<T, OwnerSecrets, long[]> real,
            BiFunction<T, OwnerSecrets, long[]> simulated) {
        long[] phases(BlockData run, OwnerSecrets owner) {
            return (owner.isSimulated() ? simulated : real).apply(type.cast(run), owner);
        }
    }

    private static final List<BlockForm<?>> ALL = List.of(
            new BlockForm<>(
                    ClearBlocks.FORM,
                    ClearBlocks.class,
                    (in, _, count) -> ClearBlocks.read(in, count),
                    Phases::clear,
                    Phases::clear),
            new BlockForm<>(
                    SeededBlocks.FORM,
                    SeededBlocks.class,
                    (in, _, count) -> SeededBlocks.read(in, count),
                    Phases::seeded,
                    (run, _) -> run.bodies().toArray(ValueLayout.JAVA_LONG)),
            new BlockForm<>(
                    ExpandedBlocks.FORM,
                    ExpandedBlocks.class,
                    (in, _, count) -> ExpandedBlocks.read(in, count),
                    Phases::expanded,
                    (run, _) -> Phases.encode(SimulatedKernels.values(run.words()))),
            new BlockForm<>(
                    PackedBlocks.FORM,
                    PackedBlocks.class,
                    (in, _, count) -> PackedBlocks.read(in, count),
                    Phases::packed,
                    Phases::packed),
            new BlockForm<>(
                    PublicBlocks.FORM,
                    PublicBlocks.class,
                    (in, _, count) -> PublicBlocks.read(in, count),
                    Phases::compact,
                    Phases::compact),
            new BlockForm<>(
                    SquashedBlocks.FORM,
                    SquashedBlocks.class,
                    SquashedBlocks::read,
                    SquashedPhases::real,
                    SquashedPhases::simulated),
            new BlockForm<>(
                    PlaneBlocks.FORM,
                    PlaneBlocks.class,
                    PlaneBlocks::read,
                    (run, owner) -> PlaneCipher.phases(owner.keys(), run.planes()),
                    (run, _) -> PlaneCipher.phases(null, run.planes())),
            new BlockForm<>(
                    CastBlocks.FORM,
                    CastBlocks.class,
                    (in, _, count) -> CastBlocks.read(in, count),
                    Phases::cast,
                    Phases::cast));

    private BlockForms() {}

    /** Decrypts with a whole client key. */
    public static Decryptor decryptor(OwnerSecrets owner) {
        return new Decryptor() {
            @Override
            public void requireOwns(KeyId key, String what) {
                owner.requireOwns(key, what);
            }

            @Override
            public long[] phases(BlockData run) {
                return ALL.stream()
                        .filter(form -> form.type().isInstance(run))
                        .findFirst()
                        .orElseThrow()
                        .phases(run, owner);
            }
        };
    }

    static BlockData read(SectionReader in, IntType type, int count) throws IOException {
        int code = in.readByte("the form of the blocks");
        for (BlockForm<?> form : ALL) {
            if (form.code() == code) {
                return form.reader().read(in, type, count);
            }
        }
        throw in.damaged("the blocks have the unknown form " + code);
    }
}
