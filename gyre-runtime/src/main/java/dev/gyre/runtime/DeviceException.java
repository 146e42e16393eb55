package dev.gyre.runtime;

import org.jspecify.annotations.Nullable;

/** A device is unusable, or work on it failed. */
public class DeviceException extends RuntimeException {
    public DeviceException(String message) {
        super(message);
    }

    public DeviceException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
