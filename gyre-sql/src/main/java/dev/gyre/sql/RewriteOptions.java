package dev.gyre.sql;

import dev.gyre.ClientKey;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What {@link Tables#rewrite} changes. It is immutable. */
public final class RewriteOptions {
    final @Nullable String condition;
    final @Nullable ClientKey newKey;
    final @Nullable Path schema;
    final boolean force;

    private RewriteOptions(
            @Nullable String condition, @Nullable ClientKey newKey, @Nullable Path schema, boolean force) {
        this.condition = condition;
        this.newKey = newKey;
        this.schema = schema;
        this.force = force;
    }

    /** The same rows, types and key, in the newest format. */
    public static RewriteOptions defaults() {
        return new RewriteOptions(null, null, null, false);
    }

    /** Leaves out the rows for which a condition, written as after {@code WHERE}, is true. Where it is NULL they stay. */
    public RewriteOptions withDelete(String condition) {
        return new RewriteOptions(Objects.requireNonNull(condition), newKey, schema, force);
    }

    /** Encrypts under another key. */
    public RewriteOptions withNewKey(ClientKey key) {
        return new RewriteOptions(condition, Objects.requireNonNull(key), schema, force);
    }

    /** Declares anew the columns that a {@linkplain CsvOptions.Builder#schema schema} names. The others stay as they are. */
    public RewriteOptions withSchema(Path file) {
        return new RewriteOptions(condition, newKey, Objects.requireNonNull(file), force);
    }

    /** Lets the new table replace one that exists, which may be the old one. */
    public RewriteOptions withForce() {
        return new RewriteOptions(condition, newKey, schema, true);
    }
}
