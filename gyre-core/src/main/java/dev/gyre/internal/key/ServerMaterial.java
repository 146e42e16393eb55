package dev.gyre.internal.key;

import dev.gyre.container.KeyId;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.Parameters;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** The inside of a server key: an immutable table with at most one key of each {@link KeyKind}. */
public final class ServerMaterial {
    private final KeyId id;
    private final Parameters parameters;
    private final Map<String, KeyEntry> entries = new LinkedHashMap<>();

    public ServerMaterial(KeyId id, Parameters parameters, List<KeyEntry> entries) {
        this.id = id;
        this.parameters = parameters;
        entries.forEach(entry -> this.entries.put(entry.tag(), entry));
    }

    /** Keys that TFHE-rs made, with a casting key if their public key has a secret of its own. */
    public static ServerMaterial imported(EvaluationKeys keys, Optional<KeyswitchKey> casting) {
        List<KeyEntry> entries = new ArrayList<>(List.of(KeyEntry.of(BootstrapKeys.KIND, keys)));
        casting.ifPresent(key -> entries.add(KeyEntry.of(CastingKey.KIND, key)));
        Parameters parameters = keys.parameters();
        return new ServerMaterial(KeyId.ofImportedServer(keys.keyswitch(), parameters.name()), parameters, entries);
    }

    public KeyId id() {
        return id;
    }

    /** A simulated key has the parameters of the key that it stands for. */
    public Parameters parameters() {
        return parameters;
    }

    public boolean has(KeyKind<?> kind) {
        return entries.containsKey(kind.tag());
    }

    /** Throws {@link KeyKind#missing} unless the table has this kind. It does not read the key. */
    public void require(KeyKind<?> kind) {
        if (!has(kind)) {
            throw kind.missing();
        }
    }

    /** The key of a kind, which is read when the supplier is first asked. */
    @SuppressWarnings("unchecked") // A tag belongs to one kind.
    public <K> Supplier<K> key(KeyKind<K> kind) {
        return () -> {
            require(kind);
            return (K) Objects.requireNonNull(entries.get(kind.tag())).key(kind, parameters);
        };
    }

    Collection<KeyEntry> entries() {
        return entries.values();
    }
}
