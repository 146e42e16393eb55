package dev.gyre.internal.key;

import dev.gyre.internal.io.SectionWriter;
import java.io.IOException;

/** A part of a server key that is made on request. */
public interface OptionalKey {
    /** Names this kind of part in a file. It never changes. */
    String tag();

    void write(SectionWriter out) throws IOException;
}
