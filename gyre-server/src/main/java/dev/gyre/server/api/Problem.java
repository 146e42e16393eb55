package dev.gyre.server.api;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.TextPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link GyreException} as it crosses the network. */
public record Problem(
        @Nullable ErrorCode code, String message, @Nullable TextPosition position, List<Hint> remedies) {
    /** A {@link Remedy}. Its setting is null if it comes from a later release. */
    public record Hint(
            String purpose,
            Remedy.@Nullable Setting setting,
            @Nullable String value) {}

    public static Problem of(GyreException e) {
        return new Problem(
                e.code(),
                e.reason(),
                e.position().orElse(null),
                e.remedies().stream()
                        .map(remedy -> new Hint(remedy.purpose(), remedy.setting(), remedy.value()))
                        .toList());
    }

    public GyreException exception() {
        List<Remedy> known = new ArrayList<>();
        for (Hint hint : Objects.requireNonNullElse(remedies, List.<Hint>of())) {
            if (hint.setting() != null) {
                known.add(new Remedy(hint.purpose(), hint.setting(), hint.value()));
            }
        }
        GyreException e = new GyreException(
                Objects.requireNonNullElse(code, ErrorCode.SERVER_FAILURE),
                Objects.requireNonNullElse(message, "the server gave no reason"),
                known.toArray(Remedy[]::new));
        return position == null ? e : e.at(position);
    }
}
