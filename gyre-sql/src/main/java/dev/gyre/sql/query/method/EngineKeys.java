package dev.gyre.sql.query.method;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.ServerKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.data.PlaneBlocks;
import dev.gyre.internal.data.PublicBlocks;
import dev.gyre.internal.squash.SquashingKey;
import dev.gyre.sql.table.Table;

/** What a query must know of an engine's key and of stored forms, and the library's API does not say. */
public final class EngineKeys {
    private EngineKeys() {}

    /** Refuses a table of another owner's. */
    public static void requireKey(Engine engine, Table table) {
        table.keyId().require(Access.keyId(engine), table.files().getFirst().name(), "the server key");
    }

    public static boolean has(Engine engine, ServerKey.Feature feature) {
        return Access.serverKey(Access.scheduler(engine).key()).has(feature);
    }

    static void requireSquashing(Engine engine) {
        Access.scheduler(engine).key().require(SquashingKey.KIND);
    }

    /** A column that is still seeded is already about as small as its packs would be. */
    static boolean shrinksWhenCompressed(Ciphertext values) {
        return Access.column(values).pieces().stream()
                .anyMatch(piece -> piece instanceof ExpandedBlocks
                        || piece instanceof PublicBlocks
                        || (piece instanceof PlaneBlocks stored
                                && stored.planes().scales() > 1));
    }
}
