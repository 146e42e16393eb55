package dev.gyre.sql.table;

import dev.gyre.GyreException;
import dev.gyre.internal.io.ContainerReader;
import dev.gyre.internal.io.FileKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps a slip in naming an output from destroying a key, a table or an input. */
public final class Outputs {
    private Outputs() {}

    /** Refuses an output that is one of the inputs, or a Gyre file of any kind but the one to be written. */
    public static void requireReplaceable(Path out, @Nullable FileKind kind, List<Path> inputs) throws IOException {
        if (!Files.isRegularFile(out)) {
            return;
        }
        for (Path input : inputs) {
            if (Files.exists(input) && Files.isSameFile(out, input)) {
                throw new GyreException(out + " is an input, and would be lost; name another file with --out");
            }
        }
        FileKind existing;
        try (ContainerReader container = ContainerReader.open(out)) {
            existing = container.header().kind();
        } catch (GyreException _) {
            return; // Not one of ours, or past reading.
        }
        if (existing != kind) {
            throw new GyreException(
                    out + " is " + existing.description() + ", and would be lost; name another file with --out");
        }
    }
}
