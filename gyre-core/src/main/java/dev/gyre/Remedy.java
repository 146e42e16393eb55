package dev.gyre;

import java.io.Serializable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An option that settles an error. The libraries do not know how their caller spells options, so each front end words a
 * remedy for itself: the command says "to leave the row out, use --skip-line 7".
 *
 * @param purpose what the option achieves, as a phrase that can follow "to": "leave the row out"
 * @param value what to set the option to; null for a switch, and where the user must choose
 */
public record Remedy(
        String purpose, Setting setting, @Nullable String value) implements Serializable {
    /** The options that a remedy can name. Later releases add more. */
    public enum Setting {
        // Reading a CSV file.
        CLEAR,
        FINGERPRINT,
        COLUMNS,
        DATE_ORDER,
        DECIMAL_MARK,
        ENCODING,
        ESCAPE,
        FIRST_YEAR,
        HEADER_LINE,
        KEEP_LINE,
        KEEP_TOTALS,
        NARROW,
        NULL,
        RAGGED,
        SCHEMA,
        SEPARATOR,
        SKIP_LINE,
        TYPE,

        // Writing a file.
        APPEND,
        FORCE,
        OUT,

        // Running.
        DEVICE,
        MEMORY,
        METHOD,
        REVEAL,

        // Serving, and using a server.
        BEHIND_PROXY,
        CA,
        PLAIN,
        TLS_CERT,

        /** A new server key, made from the client key. The value, if any, is a {@link ServerKey.Feature}'s name. */
        SERVER_KEY;

        /** The name in lower case, with hyphens: "skip-line". */
        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public static Remedy of(String purpose, Setting setting) {
        return new Remedy(purpose, setting, null);
    }

    public static Remedy of(String purpose, Setting setting, Object value) {
        return new Remedy(purpose, setting, value.toString());
    }

    /** The wording for a caller of the Java API. */
    @Override
    public String toString() {
        if (setting == Setting.SERVER_KEY) {
            return "to " + purpose + ", use client.serverKey(" + (value == null ? "" : "ServerKey.Feature." + value)
                    + ")";
        }
        return "to " + purpose + ", set the option " + setting.label() + (value == null ? "" : " to " + value);
    }
}
