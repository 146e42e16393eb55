package dev.gyre;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs the fuzzer, which the calling module has on its test class path, in a JVM of its own. {@code
 * -Dgyre.fuzz.seconds=600} runs it for longer. A finding fails the test, and is left in {@code target}.
 */
public final class Jazzer {
    private Jazzer() {}

    /** Fuzzes {@code target}, guided by the coverage of the {@code instrumented} classes, in a heap of 256 MiB. */
    public static void fuzz(Class<?> target, String instrumented, Path seeds, Path folder)
            throws IOException, InterruptedException {
        fuzz(target, instrumented, seeds, folder, "-max_total_time=20");
    }

    /** The same up to one of libFuzzer's limits. With slow inputs, {@code -runs} tests as much on a busy machine as on an idle one. */
    public static void fuzz(Class<?> target, String instrumented, Path seeds, Path folder, String limit)
            throws IOException, InterruptedException {
        Integer seconds = Integer.getInteger("gyre.fuzz.seconds");
        String output = Jvm.run(
                folder,
                "-Xmx256m",
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.getName(),
                "--instrumentation_includes=" + instrumented,
                "--instrumentation_excludes=dev.gyre.container.Resealing",
                "-artifact_prefix=" + Files.createDirectories(Path.of("target")).toAbsolutePath() + "/",
                seconds == null ? limit : "-max_total_time=" + seconds,
                "-timeout=30",
                // The heap is the cap. The peak resident size that libFuzzer reads starts as that of the parent JVM.
                "-rss_limit_mb=0",
                "-seed=1",
                Files.createDirectory(folder.resolve("corpus")).toString(),
                seeds.toString());
        assertThat(output).containsPattern("Done \\d{4,} runs");
    }
}
