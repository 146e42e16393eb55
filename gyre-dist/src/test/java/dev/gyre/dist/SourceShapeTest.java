package dev.gyre.dist;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Counts that grow when a feature spreads beyond its folders. They are of the Java files under {@code src/main}, less the modules' descriptors. */
class SourceShapeTest {
    private static final Map<String, String> SOURCES = new TreeMap<>();

    @BeforeAll
    static void read() throws IOException {
        for (Path file : Checkout.files(Checkout.ROOT, ".*\\.java")) {
            String name = Checkout.ROOT.relativize(file).toString();
            if (name.matches("gyre-[^/]*/src/main/.*") && !name.endsWith("/module-info.java")) {
                SOURCES.put(name, Files.readString(file));
            }
        }
        assertThat(SOURCES).hasSizeGreaterThan(100);
    }

    private static Stream<String> files(BiPredicate<String, String> nameAndText) {
        return SOURCES.keySet().stream().filter(name -> nameAndText.test(name, SOURCES.get(name)));
    }

    @Test
    void fewClassNamesAreUsedTwice() {
        Map<String, Long> uses = files((name, _) -> !name.endsWith("-info.java"))
                .collect(groupingBy(name -> name.replaceAll(".*/", ""), counting()));
        assertThat(uses.keySet().stream().filter(name -> uses.get(name) > 1)).hasSizeLessThanOrEqualTo(8);
    }

    @Test
    void fewFilesOutsideItsFoldersNameSquashing() {
        Pattern squashing = Pattern.compile("(?i)squash");
        assertThat(files((name, text) -> !name.matches(".*/(squash|f128)/.*")
                        && squashing.matcher(text).find()))
                .hasSizeLessThanOrEqualTo(12);
    }

    @Test
    void fewFilesOutsideCoreImportItsInternals() {
        Pattern internal = Pattern.compile("(?m)^import (static )?dev\\.gyre\\.internal\\.");
        assertThat(files((name, text) ->
                        !name.startsWith("gyre-core/") && internal.matcher(text).find()))
                .hasSizeLessThanOrEqualTo(15);
    }

    /** An error has a code, so its wording is free to change. */
    @Test
    void nothingIsDecidedByTheWordsOfAMessage() {
        Pattern match =
                Pattern.compile("(getMessage|reason)\\(\\)\\s*\\.(contains|startsWith|endsWith|matches|equals)");
        assertThat(files((_, text) -> match.matcher(text).find())).isEmpty();
    }

    /** An error gives a {@code Remedy}, which each front end words for itself. */
    @Test
    void noLibraryNamesAFlagOfTheCommand() {
        Pattern flag =
                Pattern.compile("(?m)^(?!\\s*/?[*/]).*\"[^\"\n]*(?<![\\w-])--(?!add-modules|enable-native)[a-z]");
        assertThat(files((name, text) -> !name.matches("gyre-(cli|bench)/.*")
                        && !name.endsWith("/Submit.java")
                        && flag.matcher(text).find()))
                .isEmpty();
    }
}
