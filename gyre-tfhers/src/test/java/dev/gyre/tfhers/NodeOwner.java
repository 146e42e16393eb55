package dev.gyre.tfhers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.IntType;
import dev.gyre.ServerKey;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A data owner who uses TFHE-rs's own client, in a Node process that ends with this JVM. */
final class NodeOwner {
    static final Path SCRIPTS = Path.of(System.getProperty("gyre.root"), "gyre-tfhers/src/test/node");
    static final String LATEST = "node-tfhe";
    static final String PARAMETERS = "PARAM_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128";
    static final String DEDICATED = "PARAM_PKE_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128";

    private static List<NodeOwner> shared;

    private final Process node;
    private final Path folder;
    private CompletableFuture<Path> serverKeyFile;
    private ServerKey serverKey;

    /** A clear value, as it goes into a list. */
    record Item(IntType type, BigInteger value) {}

    /** An owner with no key yet. Without the client the test is skipped, except in CI. */
    NodeOwner(String packageName) throws IOException {
        requireClient();
        folder = Files.createTempDirectory("gyre-tfhers");
        folder.toFile().deleteOnExit();
        node = new ProcessBuilder("node", SCRIPTS.resolve("owner.mjs").toString(), packageName)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** Shared by all tests: TFHE-rs's default configuration. */
    static NodeOwner standard() throws IOException {
        return shared().getFirst();
    }

    /** Shared by all tests: another owner, whose public key has a secret of its own. */
    static NodeOwner dedicated() throws IOException {
        return shared().getLast();
    }

    /** A server key takes the client ten seconds, so the two are made side by side. */
    private static synchronized List<NodeOwner> shared() throws IOException {
        if (shared == null) {
            shared = List.of(new NodeOwner(LATEST).generate(), new NodeOwner(LATEST).generate(PARAMETERS, DEDICATED));
            shared.forEach(NodeOwner::startServerKey);
        }
        return shared;
    }

    static void requireClient() {
        boolean present = Files.isDirectory(SCRIPTS.resolve("node_modules"))
                && Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(directory -> Files.isExecutable(Path.of(directory, "node")));
        String reason = "node-tfhe is not installed: install Node, and run 'npm ci' in " + SCRIPTS;
        assertThat(present || System.getenv().getOrDefault("CI", "").isEmpty())
                .as(reason)
                .isTrue();
        assumeTrue(present, reason);
    }

    /** Makes a client key, with the names of its parameters and of its dedicated public key's, if any. */
    NodeOwner generate(String... parameters) throws IOException {
        ask(Stream.concat(Stream.of("generate"), Stream.of(parameters)).toArray());
        return this;
    }

    NodeOwner adopt(byte[] clientKey) throws IOException {
        ask("adopt", Files.write(file(), clientKey));
        return this;
    }

    NodeOwner startServerKey() {
        if (serverKeyFile == null) {
            serverKeyFile = CompletableFuture.supplyAsync(
                    () -> {
                        try {
                            return key("TfheCompressedServerKey");
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    },
                    Thread::startVirtualThread);
        }
        return this;
    }

    Path serverKeyFile() {
        return startServerKey().serverKeyFile.join();
    }

    ServerKey serverKey() throws IOException {
        if (serverKey == null) {
            serverKey = TfheRs.readServerKey(serverKeyFile());
        }
        return serverKey;
    }

    ClientKey clientKey() throws IOException {
        return TfheRs.readClientKey(key("TfheClientKey"));
    }

    /** The file of a key, by the client's name for its class. */
    Path key(String className) throws IOException {
        Path file = file();
        ask("key", className, file);
        return file;
    }

    Path encrypt(IntType type, Object value, boolean compressed) throws IOException {
        Path file = file();
        ask(compressed ? "compressed" : "plain", type, value, file);
        return file;
    }

    /** Each value by itself, plain and compressed in turn, then imported and joined. */
    Ciphertext column(IntType type, List<BigInteger> values) throws IOException {
        List<Ciphertext> rows = new ArrayList<>();
        for (BigInteger value : values) {
            rows.add(TfheRs.readCiphertext(encrypt(type, value, rows.size() % 2 == 1), type, serverKey()));
        }
        return Ciphertext.concat(rows);
    }

    Path list(boolean packed, List<Item> items) throws IOException {
        Path file = file();
        ask(Stream.concat(
                        Stream.of("list", packed ? "build_packed" : "build", file),
                        items.stream().map(item -> item.type + "=" + item.value))
                .toArray());
        return file;
    }

    /** Exports each row by itself, for the client to decrypt. */
    List<BigInteger> decrypt(Ciphertext column) throws IOException {
        List<BigInteger> values = new ArrayList<>();
        Path file = file();
        for (long row = 0; row < column.rows(); row++) {
            try (var out = Files.newOutputStream(file)) {
                TfheRs.write(column.slice(row, row + 1), out);
            }
            values.add(new BigInteger(ask("decrypt", column.type(), file)));
        }
        return values;
    }

    /** What the client saves after loading a file as this class. */
    Path rewrite(String className, Path from) throws IOException {
        Path file = file();
        ask("rewrite", className, from, file);
        return file;
    }

    Path decompress(String className, Path from) throws IOException {
        Path file = file();
        ask("decompress", className, from, file);
        return file;
    }

    /** Ends the process, which ends by itself when its input does. */
    void dismiss() throws IOException {
        node.getOutputStream().close();
    }

    private Path file() throws IOException {
        Path file = Files.createTempFile(folder, "", ".bin");
        file.toFile().deleteOnExit();
        return file;
    }

    private synchronized String ask(Object... words) throws IOException {
        node.outputWriter()
                .append(Stream.of(words).map(String::valueOf).collect(joining("\t", "", "\n")))
                .flush();
        String answer = node.inputReader().readLine();
        assertThat(answer).as("the client's answer to %s", words[0]).startsWith("ok ");
        return answer.substring("ok ".length());
    }
}
