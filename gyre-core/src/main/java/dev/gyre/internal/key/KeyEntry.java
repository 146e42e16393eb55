package dev.gyre.internal.key;

import dev.gyre.tfhe.Parameters;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** One row of a server key's table: a key that was made here, one that was stored, or a simulated one. */
public abstract class KeyEntry {
    /** One array of a key of any kind, known or not. */
    record RawRows(MemorySegment seed, MemorySegment bodies) {}

    private final String tag;

    KeyEntry(String tag) {
        this.tag = tag;
    }

    /** A new key of a kind. A simulated owner gets an entry with no material, which the simulated kernels never ask for. */
    public static <K> KeyEntry generate(KeyKind<K> kind, OwnerSecrets owner) {
        return owner.isSimulated() ? simulated(kind) : of(kind, kind.generate(owner));
    }

    public static <K> KeyEntry of(KeyKind<K> kind, K key) {
        return new KeyEntry(kind.tag()) {
            @Override
            Object key(KeyKind<?> asked, Parameters parameters) {
                return key;
            }

            @Override
            List<RawRows> arrays() {
                return kind.rows(key).stream()
                        .map(rows ->
                                new RawRows(MemorySegment.ofArray(rows.seed().encoded()), rows.bodies()))
                        .toList();
            }
        };
    }

    private static KeyEntry simulated(KeyKind<?> kind) {
        return new KeyEntry(kind.tag()) {
            @Override
            Object key(KeyKind<?> asked, Parameters parameters) {
                throw new IllegalStateException("a simulated key has no material");
            }

            @Override
            List<RawRows> arrays() {
                throw new IllegalStateException("a simulated key cannot be saved");
            }
        };
    }

    final String tag() {
        return tag;
    }

    /** The key, of the kind that has this entry's tag. */
    abstract Object key(KeyKind<?> kind, Parameters parameters);

    abstract List<RawRows> arrays();
}
