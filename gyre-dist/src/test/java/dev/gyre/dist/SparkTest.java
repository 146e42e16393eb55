package dev.gyre.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark from an archive in a path with a space. Executors are processes that have Gyre only from the jar that is sent. */
@Tag("full")
class SparkTest {
    private static final String QUERY =
            "ages 'SELECT COUNT(*) FROM ages WHERE age >= 40' --key keys/server.key --out result.gyre";
    private static final String DECRYPT = "; bin/gyre decrypt result.gyre --key keys/client.key; rm result.gyre";

    /** What the script of that name runs. Maven has Spark's jars, but not its scripts. */
    private static final String SPARK_SUBMIT = "SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost"
            + " SPARK_SCALA_VERSION=2.13 \"$JAVA_HOME/bin/java\" @libexec/spark.options -cp \"$SPARK_HOME/jars/*\""
            + " org.apache.spark.deploy.SparkSubmit";

    private static Path home;

    @BeforeAll
    static void encrypt(@TempDir Path folder) throws IOException {
        home = Checkout.unpackSelfContained(folder.resolve("my tools"));
        new Shell(home).run("""
                bin/gyre keygen --out keys
                mkdir ages
                printf 'age\\n41\\n39\\n' >a.csv
                printf 'age\\n40\\n63\\n' >b.csv
                for part in a b; do bin/gyre encrypt $part.csv --key keys/client.key --out ages/$part.gyre; done
                """);
    }

    private static Shell withSpark() {
        return new Shell(home).with("SPARK_HOME", Checkout.SPARK_HOME);
    }

    @Test
    void theCommandSendsItsJarAndSaysNothingOfSparksOwn() throws IOException {
        Shell.Output output =
                withSpark().run("bin/gyre query " + QUERY + " --spark 'local-cluster[1,1,1024]'" + DECRYPT);
        assertThat(output.out()).endsWith("\n3\n");
        assertThat(output.err().lines())
                .isNotEmpty()
                .allMatch(line -> line.matches("(Ran|Wrote|Tasks|Spark: Initial job) .*"));
    }

    @Test
    void theJarIsSubmitted() throws IOException {
        assertThat(withSpark()
                        .run(SPARK_SUBMIT + " --master 'local-cluster[1,1,1024]' spark/gyre-spark-submit.jar " + QUERY
                                + DECRYPT)
                        .out())
                .endsWith("\n3\n");
    }

    @Test
    void refusalsHaveOneMessageAndTheUsualStatus() throws IOException {
        assertThat(refusal(new Shell(home).with("SPARK_HOME", ""), "--spark local"))
                .matches("gyre: .*set SPARK_HOME.*\n1\n");
        assertThat(refusal(withSpark(), "--spark=nonsense")).matches("gyre: cannot start Spark on 'nonsense'.*\n1\n");
        assertThat(refusal(withSpark(), "--spark local --device cpu")).matches("gyre: --device does not go.*\n.*\n2\n");
    }

    private static String refusal(Shell shell, String flags) throws IOException {
        return shell.with("SPARK_LOCAL_IP", "127.0.0.1")
                .with("SPARK_LOCAL_HOSTNAME", "localhost")
                .run("bin/gyre query " + QUERY + " " + flags + " 2>&1 || echo $?")
                .out();
    }

    @Test
    void theLibraryIsAnAutomaticModule() throws IOException {
        Path jar = Checkout.ROOT.resolve("gyre-spark/target/gyre-spark-" + Checkout.VERSION + ".jar");
        try (JarFile file = new JarFile(jar.toFile())) {
            assertThat(file.getManifest().getMainAttributes().getValue("Automatic-Module-Name"))
                    .isEqualTo("dev.gyre.spark");
        }
    }
}
