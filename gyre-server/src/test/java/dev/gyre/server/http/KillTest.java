package dev.gyre.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.Jvm;
import dev.gyre.Progress;
import dev.gyre.server.client.RemoteStore.Placing;
import dev.gyre.server.client.ServerConnection;
import dev.gyre.server.http.TestServer.Owner;
import dev.gyre.server.store.Folders;
import dev.gyre.server.store.TokenFolder;
import dev.gyre.spi.Keys;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Servers in processes of their own, ended by SIGKILL. */
@Tag("full")
@Timeout(300)
class KillTest {
    private static final String SUM = "SELECT SUM(n) FROM numbers";

    @TempDir
    Path folder;

    private final ClientKey key = Keys.simulated();
    private String token;
    private Process process;
    private BufferedReader output;
    private RawHttp http;
    private Owner ann;

    private void start(String... more) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                TestServer.class.getName(),
                folder.toString()));
        arguments.addAll(List.of(more));
        process = Jvm.command(arguments.toArray(String[]::new))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        output = process.inputReader(UTF_8);
        http = new RawHttp(output.readLine(), token);
        ann = new Owner(folder, new ServerConnection(http.url(), token, null), token, key);
    }

    @AfterEach
    void kill() throws InterruptedException {
        assertThat(process.destroyForcibly().waitFor()).isEqualTo(128 + 9);
    }

    @Test
    void killsDuringUploadsAndAQueryLoseNothing() throws Exception {
        Path data = folder.resolve("data");
        token = new TokenFolder(data).issue("ann", null).token();
        start("hold queries");
        ann.store.pushKey(TestServer.keyFile(folder, key), Progress.NONE);
        ann.push("numbers", "n\n10\n20\n");
        byte[] replacement = Files.readAllBytes(TestServer.encrypt(folder, key, TestServer.PEOPLE, ""));
        String query;
        try (Socket _ = http.halfAnUpload("/v1/tables/numbers?replace=true", replacement, data)) {
            query = http.submit(SUM);
            assertThat(output.readLine()).isEqualTo("started");
            kill();
        }
        assertThat(RawHttp.unfinished(data)).isEqualTo(2);

        start();
        assertThat(ann.decrypt(http.result(query))).isEqualTo(ann.sql(SUM)).isEqualTo("[[30]]");
        assertThat(RawHttp.unfinished(data)).isZero();

        Random random = new Random(5);
        long files = 1;
        for (int round = 0; round < 3; round++) {
            Semaphore acknowledged = new Semaphore(0);
            Owner pusher = ann;
            CompletableFuture<?> pushes = CompletableFuture.runAsync(() -> assertThatThrownBy(() -> {
                        while (true) {
                            pusher.push("numbers", Placing.ADD, "n\n2\n");
                            acknowledged.release();
                        }
                    })
                    .isInstanceOfAny(GyreException.class, IOException.class));
            acknowledged.acquire(3);
            Thread.sleep(random.nextInt(100));
            kill();
            pushes.join();
            start();
            long least = files + 3 + acknowledged.availablePermits();
            files = ann.store.table("numbers").files();
            assertThat(files)
                    .as("the last may have been stored and not acknowledged")
                    .isBetween(least, least + 1);
            assertThat(ann.plain(SUM)).isEqualTo("[[" + (28 + 2 * files) + "]]");
            assertThat(Folders.list(data.resolve("owners/ann/files"))).hasSize((int) files + 1);
        }
    }
}
