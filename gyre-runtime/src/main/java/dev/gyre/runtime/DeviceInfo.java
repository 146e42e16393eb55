package dev.gyre.runtime;

import java.util.Optional;

/**
 * A device that was looked for.
 *
 * @param name what {@link Devices#open} takes; {@code cuda} if no GPU was found
 * @param problem why it cannot be used, and what would help
 */
public record DeviceInfo(String name, String description, Optional<String> problem) {
    /** Whether there is no problem. */
    public boolean isUsable() {
        return problem.isEmpty();
    }
}
