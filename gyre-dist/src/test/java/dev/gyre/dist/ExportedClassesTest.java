package dev.gyre.dist;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.model.JApiParameter;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** japicmp compares the exported classes with the release's, for source and binary compatibility. */
class ExportedClassesTest {
    private static final Path RELEASE = Checkout.RELEASED.resolve("api.jar");

    @TempDir
    Path folder;

    @Test
    void onlyTheListedBreaksAreMade() throws IOException, URISyntaxException {
        Path today = folder.resolve("api.jar");
        ExportedClasses.write(today);
        assertThat(breaks(today))
                .as("the breaks, against the list in %s", Checkout.RELEASED.resolve("breaks.txt"))
                .containsExactlyInAnyOrderElementsOf(listed());
    }

    @Test
    void eachListedBreakHasAnUpgradeStep() throws IOException {
        String steps = Page.named("CHANGELOG.md")
                .text()
                .split("(?m)^### Upgrade steps$")[1]
                .split("(?m)^#")[0];
        for (String line : listed()) {
            assertThat(steps)
                    .as("the step for %s", line)
                    .contains(line.replaceAll("[$#].*", "").replaceAll(".*\\.", ""));
        }
    }

    @Test
    void aMissingClassIsABreak() throws IOException {
        Path less = Files.copy(RELEASE, folder.resolve("api.jar"));
        try (FileSystem jar = FileSystems.newFileSystem(less)) {
            Files.delete(jar.getPath("dev/gyre/sql/Tables.class"));
        }
        assertThat(breaks(less)).containsExactly("dev.gyre.sql.Tables");
    }

    private static List<String> listed() throws IOException {
        return Files.readAllLines(Checkout.RELEASED.resolve("breaks.txt")).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
    }

    private static Set<String> breaks(Path jar) {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
        Set<String> breaks = new TreeSet<>();
        for (JApiClass type : new JarArchiveComparator(options)
                .compare(new JApiCmpArchive(RELEASE.toFile(), "0.1"), new JApiCmpArchive(jar.toFile(), "today"))) {
            if (!type.getAccessModifier().getOldModifier().equals(Optional.of(AccessModifier.PUBLIC))) {
                continue;
            }
            String name = type.getFullyQualifiedName();
            if (isBroken(type) || type.getInterfaces().stream().anyMatch(ExportedClassesTest::isBroken)) {
                breaks.add(name);
            } else {
                type.getConstructors().stream()
                        .filter(ExportedClassesTest::isBroken)
                        .forEach(each -> breaks.add(name + signature(each)));
                type.getMethods().stream()
                        .filter(ExportedClassesTest::isBroken)
                        .forEach(each -> breaks.add(name + signature(each)));
                type.getFields().stream()
                        .filter(ExportedClassesTest::isBroken)
                        .forEach(each -> breaks.add(name + "#" + each.getName()));
            }
        }
        return breaks;
    }

    /** A new default method can clash with a method of a user's class, but so can any addition. */
    private static boolean isBroken(JApiCompatibility element) {
        return element.getCompatibilityChanges().stream()
                .filter(change -> change.getType() != JApiCompatibilityChangeType.METHOD_NEW_DEFAULT)
                .anyMatch(change -> !change.isBinaryCompatible() || !change.isSourceCompatible());
    }

    private static String signature(JApiBehavior member) {
        return member.getParameters().stream()
                .map(JApiParameter::getType)
                .collect(Collectors.joining(", ", "#" + member.getName() + "(", ")"));
    }
}
