package dev.gyre.spi;

import dev.gyre.Ciphertext;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.Access;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.data.PlaneBlocks;
import dev.gyre.internal.data.PublicBlocks;
import dev.gyre.internal.forms.ColumnFormat;
import java.io.IOException;
import java.util.Optional;

/** Ciphertexts inside other files, and what can be told of their stored form. */
public final class Ciphertexts {
    /** A form in which values can be decrypted, but not computed on. */
    public record FinalForm(String name, String description) {}

    private Ciphertexts() {}

    /** Writes values that are clear, or under the key that the file's header names. */
    public static void write(Ciphertext values, SectionWriter out) throws IOException {
        ColumnFormat.write(Access.column(values), out);
    }

    public static Ciphertext read(SectionReader in) throws IOException {
        return Access.ciphertext(ColumnFormat.read(in));
    }

    /** Empty if all of the values can be computed on. */
    public static Optional<FinalForm> finalForm(Ciphertext values) {
        return Access.column(values).finalForm().map(form -> new FinalForm(form.name(), form.description()));
    }

    /** Values that are still seeded are already about as small as their packs would be. */
    public static boolean shrinksWhenCompressed(Ciphertext values) {
        return Access.column(values).pieces().stream()
                .anyMatch(piece -> piece instanceof ExpandedBlocks
                        || piece instanceof PublicBlocks
                        || (piece instanceof PlaneBlocks stored
                                && stored.planes().scales() > 1));
    }
}
