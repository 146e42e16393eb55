package dev.gyre.sql.fuzz;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.KeyShare;
import dev.gyre.Progress;
import dev.gyre.PublicKey;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.WideMatrix;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.Header;
import dev.gyre.container.IoConsumer;
import dev.gyre.container.KeyId;
import dev.gyre.container.Resealing;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.share.SignedFile;
import dev.gyre.runtime.DeviceException;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.csv.CsvFixture;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.prepared.PreparedQuery;
import dev.gyre.sql.query.result.ResultSummary;
import dev.gyre.sql.query.result.SignedResult;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Encryption;
import dev.gyre.sql.table.TableFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Jazzer's target: every reader of a Gyre file. The input's checksums are repaired first, so that the code behind them
 * is reached. A reader may accept a file or throw a {@link GyreException}, and nothing else.
 */
public final class Readers {
    private Readers() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        attempt(Path.of("input"), file -> read(input, file));
    }

    /** Writes the input to a file, and gives that to the readers of its kind. */
    static void read(byte[] input, Path file) throws IOException {
        byte[] bytes = Resealing.reseal(input);
        Files.write(file, bytes);
        Header header;
        try (ContainerReader container = ContainerReader.open(file)) {
            header = container.header();
        }
        switch (header.kind()) {
            case CLIENT_KEY -> ClientKey.load(file);
            case PUBLIC_KEY -> PublicKey.load(file).encryptBooleans(true);
            case SERVER_KEY -> {
                attempt(file, _ -> ServerKey.load(new ByteArrayInputStream(bytes)));
                ServerKey.load(file);
            }
            case CIPHERTEXT -> {
                attempt(file, _ -> Ciphertext.load(new ByteArrayInputStream(bytes)));
                Ciphertext values = Ciphertext.load(file);
                ownerOf(header).decryptBigIntegers(values);
            }
            case WIDE -> {
                attempt(file, _ -> WideMatrix.load(new ByteArrayInputStream(bytes)));
                WideMatrix matrix = WideMatrix.load(file);
                attempt(file, _ -> ownerOf(header).decryptLongs(matrix));
            }
            case TABLE -> {
                attempt(file, Readers::readAsServer);
                decrypt(file, header);
            }
            case RESULT -> {
                attempt(file, ResultSummary::of);
                decrypt(file, header);
            }
            case KEY_SHARE -> KeyShare.load(file);
            case SIGNED_RESULT -> {
                try (SignedResult result = SignedResult.open(file)) {
                    result.summary();
                }
            }
            case DECRYPTION_PART -> SignedFile.read(ContainerReader.open(file), OutputStream.nullOutputStream());
            case PREPARED -> runPrepared(file);
            default -> throw new GyreException("no reader");
        }
    }

    private static void attempt(Path file, IoConsumer<Path> reader) throws IOException {
        try {
            reader.accept(file);
        } catch (GyreException _) {
            // A refusal is as good as a read.
        }
    }

    private static void readAsServer(Path path) throws IOException {
        try (TableFile file = TableFile.open(path)) {
            for (int column = 0; column < file.schema().size(); column++) {
                if (file.schema().column(column).hasDictionary()) {
                    for (TableFile segment : file.segments()) {
                        segment.dictionary(column);
                        segment.hashes(column);
                    }
                }
                for (int group = 0; group < file.groups(); group++) {
                    file.read(group, column);
                }
            }
        }
    }

    /** Runs a prepared query on the table that the seeds were prepared for, unless that would be long. */
    private static void runPrepared(Path file) throws IOException {
        PreparedQuery prepared = PreparedQuery.read(file);
        prepared.disclosure();
        Path table = Files.write(file.resolveSibling("prepared-table"), Served.TABLE);
        for (QueryMethod method : List.of(QueryMethod.SCAN, QueryMethod.BOOTSTRAP)) {
            attempt(file, _ -> {
                try (Query query = Query.of(
                        prepared, List.of(table), QueryOptions.defaults().withMethod(method))) {
                    if (query.explain(Served.ENGINE).cost().work() < 2_000) {
                        query.run(Served.ENGINE, OutputStream.nullOutputStream(), Progress.NONE);
                    }
                } catch (DeviceException e) {
                    // The simulated kernels see that a forged constant is no block. Real ones cannot, and compute on
                    // it.
                    if (!String.valueOf(e.getMessage()).contains("unsound circuit")) {
                        throw e;
                    }
                }
            });
        }
    }

    /** A table with no dictionary, under a key with a fixed id: so any JVM makes one that the same prepared queries fit. */
    static final class Served {
        static final ClientKey KEY =
                Access.clientKey(OwnerSecrets.simulated(new KeyId(1, 2, KnownParameters.SIMULATED)));
        static final Engine ENGINE =
                Engine.open(KEY.serverKey(), EngineOptions.defaults().withDevices("cpu"));
        static final byte[] TABLE = table();

        private static byte[] table() {
            try {
                Path csv = Files.writeString(
                        Files.createTempFile("served", ".csv"), "n,kind,region\n1,a,north\n,b,south\n-2,a,\n");
                CsvOptions options = CsvOptions.builder()
                        .narrow()
                        .type("kind", "enum('a', 'b')")
                        .clear("region")
                        .build();
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                new Encryption(Progress.NONE).encrypt(CsvFixture.open(csv, options), Encrypter.of(KEY), bytes);
                Files.delete(csv);
                return bytes.toByteArray();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static void decrypt(Path file, Header header) throws IOException {
        Tables.writeCsv(Tables.decrypt(file, ownerOf(header)), Writer.nullWriter());
    }

    /** A key with the file's id: for a simulated file its own, and for a real one this JVM's test key. */
    private static ClientKey ownerOf(Header header) {
        boolean simulated = header.key().parameters().equals(KnownParameters.SIMULATED);
        if (!simulated
                && !header.key().parameters().equals(Stranger.SECRETS.id().parameters())) {
            throw new GyreException("no key");
        }
        return Access.clientKey(
                simulated
                        ? OwnerSecrets.simulated(header.key())
                        : new OwnerSecrets(header.key(), Stranger.SECRETS.keys()));
    }

    private static final class Stranger {
        static final OwnerSecrets SECRETS = Access.secrets(TestKeys.real());
    }
}
