package dev.gyre.tfhers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.Jvm;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code examples/tfhe-rs} as its page says to. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("full")
class ExampleTest {
    private static final Path EXAMPLE = Path.of(System.getProperty("gyre.root"), "examples/tfhe-rs");

    private static Process service;
    private static URI address;

    @BeforeAll
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    static void startTheService(@TempDir Path folder) throws IOException {
        Path log = folder.resolve("log");
        service = Jvm.command(EXAMPLE.resolve("LoanService.java").toString(), "0")
                .redirectError(log.toFile())
                .start();
        String greeting = service.inputReader().readLine();
        assertThat(greeting).as(Files.readString(log)).startsWith("Listening on http://127.0.0.1:");
        address = URI.create(greeting.substring("Listening on ".length()));
    }

    @AfterAll
    static void stopTheService() throws InterruptedException {
        service.destroyForcibly().waitFor();
    }

    @Test
    void theScriptDecryptsTheDecisions(@TempDir Path folder) throws Exception {
        NodeOwner.requireClient();
        Files.copy(EXAMPLE.resolve("apply.mjs"), folder.resolve("apply.mjs"));
        Path modules =
                Files.createSymbolicLink(folder.resolve("node_modules"), NodeOwner.SCRIPTS.resolve("node_modules"));
        Process script = new ProcessBuilder("node", "apply.mjs", address.toString(), "52000", "13000", "52000", "13001")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(script.inputReader().lines())
                .containsExactly("income 52000, debt 13000: approved", "income 52000, debt 13001: declined");
        assertThat(script.waitFor()).isZero();
        Files.delete(modules);
    }

    @Test
    void refusesBadRequestsWithoutWaitingForTheirBodies() throws IOException {
        assertThat(post("/keys", "Content-Length: 67108865", "")).startsWith("HTTP/1.1 413");
        assertThat(post("/decisions/x", "Content-Length: 1048577", "")).startsWith("HTTP/1.1 413");
        assertThat(post("/keys", "Transfer-Encoding: chunked", "")).startsWith("HTTP/1.1 411");
        assertThat(post("/decisions/x", "Content-Length: 0", "")).startsWith("HTTP/1.1 404");
        assertThat(post("/keys", "Content-Length: 5", "hello"))
                .startsWith("HTTP/1.1 400")
                .contains("not a TFHE-rs file");
    }

    /** All that the service answers to a request of which no more will come. */
    private static String post(String path, String header, String body) throws IOException {
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            String request = "POST %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n%s\r\n\r\n%s"
                    .formatted(path, header, body);
            socket.getOutputStream().write(request.getBytes(ISO_8859_1));
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }
}
