package dev.gyre.dist;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The project's files, and what the build has made of them. */
final class Checkout {
    static final Path ROOT = Path.of(System.getProperty("gyre.root"));
    static final String VERSION = System.getProperty("gyre.version");
    static final Path SPARK_HOME = ROOT.resolve("gyre-spark/target/spark");

    /** What the first release promised: its exported classes, and the commands of its manual. */
    static final Path RELEASED = ROOT.resolve("gyre-dist/src/test/resources/released/0.1");

    private static final Path TARGET = ROOT.resolve("gyre-dist/target");

    private Checkout() {}

    /** Unpacks the archive that needs a Java, and returns its folder. */
    static Path unpackPlain(Path folder) throws IOException {
        return unpack(TARGET.resolve("gyre-" + VERSION + ".tar.gz"), folder);
    }

    /** Unpacks the archive that has its own Java, and returns its folder. */
    static Path unpackSelfContained(Path folder) throws IOException {
        return unpack(files(TARGET, "gyre-" + VERSION + "-.*\\.tar\\.gz").getFirst(), folder);
    }

    /** The files anywhere under a folder whose names match a pattern. */
    static List<Path> files(Path folder, String pattern) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> String.valueOf(file.getFileName()).matches(pattern))
                    .sorted()
                    .toList();
        }
    }

    private static Path unpack(Path archive, Path folder) throws IOException {
        Files.createDirectories(folder);
        new Shell(folder).with("ARCHIVE", archive).run("tar xzf \"$ARCHIVE\"");
        return folder.resolve("gyre-" + VERSION);
    }
}
