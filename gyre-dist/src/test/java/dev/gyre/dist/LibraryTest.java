package dev.gyre.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The installed jars, as another Maven project sees them. */
@Tag("full")
class LibraryTest {
    private static final String POM = """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <groupId>example</groupId>
              <artifactId>example</artifactId>
              <version>1</version>
              <properties>
                <maven.compiler.release>25</maven.compiler.release>
                <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
              </properties>
              <dependencies/>
              <build>
                <plugins>
                  <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
                  <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
                  <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.9.0</version></plugin>
                </plugins>
              </build>
            </project>
            """;

    @Test
    void theReadmesExampleRunsOnTheClassPathAndOnTheModulePath(@TempDir Path project) throws IOException {
        Page readme = Page.named("README.md");
        Path sources = Files.createDirectories(project.resolve("src/main/java/example"));
        Files.writeString(
                project.resolve("pom.xml"),
                POM.replace(
                        "<dependencies/>", "<dependencies>" + readme.code("xml").getFirst() + "</dependencies>"));
        Files.writeString(
                sources.resolve("Transfer.java"),
                "package example;\n" + readme.code("java").getFirst());
        Files.writeString(sources.resolveSibling("module-info.java"), "module example { requires dev.gyre.core; }");
        Shell shell = new Shell(project).withOnPath(Path.of(System.getProperty("java.home"), "bin"));
        shell.run("mvn --batch-mode --quiet compile dependency:copy-dependencies -DoutputDirectory=lib");
        assertThat(project.resolve("lib").toFile().list()).allMatch(jar -> jar.matches("(gyre|bcprov)-.*"));

        for (String arguments : List.of(
                "--enable-native-access=ALL-UNNAMED -cp 'target/classes:lib/*' example.Transfer",
                "--enable-native-access=dev.gyre.runtime,dev.gyre.tfhe -p target/classes:lib -m example/example.Transfer")) {
            Shell.Output output = shell.run("java --add-modules jdk.incubator.vector " + arguments);
            assertThat(output.out()).isEqualTo("[70, 20]\n");
            assertThat(output.err()).isEqualTo("WARNING: Using incubator modules: jdk.incubator.vector\n");
        }

        Shell.Output withoutFlags = shell.run("java -p target/classes:lib -m example/example.Transfer");
        assertThat(withoutFlags.out()).isEqualTo("[70, 20]\n");
    }

    @ParameterizedTest
    @CsvSource({
        "gyre-runtime, dev/gyre/runtime/Device",
        "gyre-tfhe, dev/gyre/tfhe/Parameters",
        "gyre-core, dev/gyre/Program",
        "gyre-sql, dev/gyre/sql/Tables",
        "gyre-spark, dev/gyre/spark/SparkEngine",
        "gyre-tfhers, dev/gyre/tfhers/TfheRs"
    })
    void eachHasSourcesAndJavadoc(String module, String type) throws IOException {
        Path attachments = Checkout.ROOT.resolve(module).resolve("target/attachments");
        String name = module + "-" + Checkout.VERSION;
        assertThat(entries(attachments.resolve(name + "-sources.jar"))).contains(type + ".java");
        // gyre-tfhe exports nothing to users, so its Javadoc describes the module alone.
        String page = module.equals("gyre-tfhe") ? "module-summary.html" : type + ".html";
        assertThat(entries(attachments.resolve(name + "-javadoc.jar"))).anyMatch(entry -> entry.endsWith(page));
    }

    private static List<String> entries(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }
}
