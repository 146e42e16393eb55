package dev.gyre.sql.table;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary folder that only its owner can enter. It goes when closed, and on an interrupt too. */
public final class Workspace implements AutoCloseable {
    private final Path folder = Files.createTempDirectory("gyre-");
    private final Path result = Files.createTempFile(folder, "result", ".gyre");
    private final Thread onExit = new Thread(this::delete, "gyre-workspace");

    public Workspace() throws IOException {
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    /** Where to encrypt a CSV file so that {@code FROM} knows it by the same name. */
    public Path tableFor(Path csv) {
        return folder.resolve(String.valueOf(csv.getFileName()));
    }

    public Path result() {
        return result;
    }

    private void delete() {
        File[] files = folder.toFile().listFiles();
        for (File file : files == null ? new File[0] : files) {
            file.delete();
        }
        folder.toFile().delete();
    }

    @Override
    public void close() {
        delete();
        try {
            Runtime.getRuntime().removeShutdownHook(onExit);
        } catch (IllegalStateException _) {
            // The JVM is shutting down, and the hook finds nothing left to do.
        }
    }
}
