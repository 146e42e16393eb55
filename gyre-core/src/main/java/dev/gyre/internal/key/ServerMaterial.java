package dev.gyre.internal.key;

import dev.gyre.GyreException;
import dev.gyre.internal.io.KeyId;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The inside of a server key.
 *
 * @param evaluation absent for a simulated key
 */
public record ServerMaterial(KeyId id, @Nullable EvaluationKeys evaluation, List<OptionalKey> optional) {
    private static final int MAX_OPTIONAL = 16;
    private static final int MAX_TAG_BYTES = 32;

    public ServerMaterial {
        optional = List.copyOf(optional);
    }

    /** Keys that TFHE-rs made. */
    public static ServerMaterial imported(EvaluationKeys keys, List<OptionalKey> optional) {
        return new ServerMaterial(
                KeyId.ofImportedServer(keys.keyswitch(), keys.parameters().name()), keys, optional);
    }

    public <K extends OptionalKey> Optional<K> find(Class<K> kind) {
        return optional.stream().filter(kind::isInstance).map(kind::cast).findFirst();
    }

    public void write(SectionWriter out) throws IOException {
        if (evaluation == null) {
            throw new IllegalStateException("a simulated key cannot be saved");
        }
        SeededRowsFormat.write(evaluation.keyswitch().rows(), out);
        SeededRowsFormat.write(evaluation.bootstrap().rows(), out);
        out.writeInt(optional.size());
        for (OptionalKey key : optional) {
            out.writeString(key.tag());
            key.write(out);
        }
    }

    public static ServerMaterial read(SectionReader in) throws IOException {
        Parameters parameters = KnownParameters.of(in);
        MaskSeed keyswitchSeed = in.readSeed("the keyswitch key");
        long[] keyswitch = in.readWords("the keyswitch key", EvaluationKeys.keyswitchBodyWords(parameters));
        MaskSeed bootstrapSeed = in.readSeed("the bootstrap key");
        long[] bootstrap = in.readWords("the bootstrap key", EvaluationKeys.bootstrapBodyWords(parameters));
        List<OptionalKey> optional = new ArrayList<>();
        for (int left = in.readInt("the number of optional keys", 0, MAX_OPTIONAL); left > 0; left--) {
            optional.add(readOptional(in.readString("an optional key's tag", MAX_TAG_BYTES), in, parameters));
        }
        return new ServerMaterial(
                in.key(), EvaluationKeys.of(parameters, keyswitchSeed, keyswitch, bootstrapSeed, bootstrap), optional);
    }

    private static OptionalKey readOptional(String tag, SectionReader in, Parameters parameters) throws IOException {
        return switch (tag) {
            case CastingKey.TAG -> CastingKey.read(in, parameters);
            case CompressionKey.TAG -> CompressionKey.read(in);
            case DecompressionKey.TAG -> DecompressionKey.read(in, parameters);
            case SquashingKey.TAG -> SquashingKey.read(in, parameters);
            default ->
                throw new GyreException(
                        in.fileName() + " holds a kind of key that this release does not know: upgrade Gyre");
        };
    }
}
