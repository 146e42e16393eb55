package dev.gyre.runtime;

import org.jspecify.annotations.Nullable;

/** A device is unusable, or work on it failed. */
public class DeviceException extends RuntimeException {
    /** The device cannot be used again in this process, even if it is closed and opened. */
    public static final class Fatal extends DeviceException {
        public Fatal(String message) {
            super(message);
        }
    }

    public DeviceException(String message) {
        super(message);
    }

    public DeviceException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
