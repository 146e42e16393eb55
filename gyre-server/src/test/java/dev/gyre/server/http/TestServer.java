package dev.gyre.server.http;

import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.EngineOptions;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.KeyId;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.runtime.Device;
import dev.gyre.server.client.KeyHolder;
import dev.gyre.server.client.RemoteQueries;
import dev.gyre.server.client.RemoteStore;
import dev.gyre.server.client.ServerConnection;
import dev.gyre.server.jobs.QueryService;
import dev.gyre.server.store.ServiceLimits;
import dev.gyre.server.store.TokenFolder;
import dev.gyre.spi.Engines;
import dev.gyre.spi.Keys;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.result.CellCursor;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;

/**
 * A server on a free port of the loopback address, for simulated and toy keys. No key file can hold those, so the file
 * that is pushed has a key's id alone, and the server makes the key from that.
 */
public final class TestServer implements Closeable {
    public static final String PEOPLE = """
            name,age,balance,joined,member
            Ann,34,1200.50,2020-01-31,true
            O'Neil,51,-0.07,2021-06-01,false
            Zoë,,10000.00,,true
            Bob,29,,2019-12-24,
            """;

    public final List<String> log = Collections.synchronizedList(new ArrayList<>());

    /** While a test holds its one permit, queries write part of a result and then wait. */
    public final Semaphore gate = new Semaphore(1, true);

    /** Gets a permit whenever a query starts. */
    public final Semaphore started = new Semaphore(0);

    /** Whether results are damaged, so that they cannot be decrypted. */
    public volatile boolean spoilResults;

    public final Path data;
    private final Path folder;
    private final GyreServer.Settings settings;
    private final List<Device> devices = Engines.openDevices("cpu", Long.MAX_VALUE);
    private final List<ServerConnection> connections = new ArrayList<>();
    GyreServer server;

    public TestServer(Path folder) throws IOException {
        this(folder, ServiceLimits.DEFAULTS, ListenAddress.loopback(), QueryOptions.defaults());
    }

    public TestServer(Path folder, ServiceLimits limits, ListenAddress listen, QueryOptions options)
            throws IOException {
        this.folder = folder;
        data = folder.resolve("data");
        settings = new GyreServer.Settings(
                data,
                listen,
                limits,
                EngineOptions.defaults().withDevices(devices),
                options,
                TestServer::readKey,
                log::add);
        server = GyreServer.start(settings, this::gated);
    }

    /** A server in a process of its own. Given a second argument, it holds queries back, and says when one has started. */
    public static void main(String[] args) throws Exception {
        TestServer server = new TestServer(Path.of(args[0]));
        if (args.length > 1) {
            server.gate.acquire();
        }
        System.out.println(server.url());
        server.started.acquire();
        System.out.println("started");
        // It ends with the test's JVM at the latest.
        System.in.read();
        System.exit(0);
    }

    private QueryService.Runner gated(QueryService.Runner real) {
        return (order, request, tables, result, progress, notes) -> {
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            real.run(order, request, tables, whole, progress, notes);
            byte[] bytes = whole.toByteArray();
            bytes[bytes.length / 2] ^= (byte) (spoilResults ? 1 : 0);
            result.write(bytes, 0, bytes.length / 2);
            result.flush();
            started.release();
            try {
                gate.acquire();
            } catch (InterruptedException _) {
                throw new CancellationException();
            }
            gate.release();
            result.write(bytes, bytes.length / 2, bytes.length - bytes.length / 2);
        };
    }

    private static ServerKey readKey(Path file) throws IOException {
        try (ContainerReader reader = ContainerReader.open(file)) {
            KeyId id = reader.header().key();
            return KnownParameters.isSimulated(id)
                    ? Access.clientKey(OwnerSecrets.simulated(id)).serverKey()
                    : id.equals(Keys.id(TestKeys.toy())) ? TestKeys.toy().serverKey() : ServerKey.load(file);
        }
    }

    public static Path keyFile(Path folder, ClientKey key) throws IOException {
        Path file = Files.createTempFile(folder, "server", ".key");
        try (OutputStream out = Files.newOutputStream(file)) {
            ContainerWriter.write(out, FileKind.SERVER_KEY, Keys.id(key), section -> section.writeInt(0));
        }
        return file;
    }

    /** A table with the types of another file's, or with inferred ones. */
    public static Path encrypt(Path folder, EncryptionKey key, String csv, String schema) throws IOException {
        Path own = Files.createTempDirectory(folder, "table");
        CsvOptions options = schema.isEmpty()
                ? CsvOptions.DEFAULTS
                : CsvOptions.builder()
                        .schema(Files.writeString(own.resolve("schema.txt"), schema))
                        .build();
        Tables.encrypt(
                Files.writeString(own.resolve("rows.csv"), csv), key, own.resolve("rows.gyre"), options, Progress.NONE);
        return own.resolve("rows.gyre");
    }

    public String url() {
        return server.url().toString();
    }

    /** The port changes, and so owners {@link Owner#again connect again}. */
    public void restart() throws IOException {
        server.close();
        server = GyreServer.start(settings, this::gated);
    }

    public String token(String owner) throws IOException {
        return new TokenFolder(data).issue(owner, null).token();
    }

    public ServerConnection connect(String token) {
        connections.add(new ServerConnection(url(), token, null));
        return connections.getLast();
    }

    /** An owner with a simulated key of their own, which has been pushed. */
    public Owner owner(String name) throws IOException {
        return owner(name, Keys.simulated());
    }

    public Owner owner(String name, ClientKey key) throws IOException {
        String token = token(name);
        Owner owner = new Owner(folder, connect(token), token, key);
        owner.store.pushKey(keyFile(folder, key), Progress.NONE);
        return owner;
    }

    /** The queries that have been sent so far. */
    public long submitted() {
        return List.copyOf(log).stream()
                .filter(line -> line.startsWith("query "))
                .count();
    }

    @Override
    public void close() throws IOException {
        connections.forEach(ServerConnection::close);
        server.close();
        devices.forEach(Device::close);
    }

    /** An owner's client. */
    public static final class Owner {
        public final String token;
        public final ClientKey key;
        public final RemoteStore store;
        public final RemoteQueries queries;
        public final KeyHolder holder;
        private final Path folder;

        public Owner(Path folder, ServerConnection connection, String token, ClientKey key) {
            this.folder = folder;
            this.token = token;
            this.key = key;
            store = new RemoteStore(connection);
            queries = new RemoteQueries(connection);
            holder = new KeyHolder(connection, queries, key, QueryOptions.defaults());
        }

        public Owner again(ServerConnection connection) {
            return new Owner(folder, connection, token, key);
        }

        public Path push(String table, RemoteStore.Placing placing, String csv) throws IOException {
            Path file = encrypt(folder, key, csv, "");
            store.pushTable(table, placing, file, Progress.NONE);
            return file;
        }

        public Path push(String table, String csv) throws IOException {
            return push(table, RemoteStore.Placing.CREATE, csv);
        }

        /** The rows of a prepared query, as {@code [[1, a], [2, b]]}. */
        public String sql(String sql, Cell... parameters) throws IOException {
            return answer(holder.prepare(sql, List.of(parameters)));
        }

        public String answer(KeyHolder.Request request) throws IOException {
            try (CellCursor rows = holder.decrypt(request, holder.send(request, Progress.NONE))) {
                return rows.remaining().toList().toString();
            }
        }

        public String plain(String sql) throws IOException {
            return decrypt(
                    queries.runPlain(sql, QueryMethod.AUTO, Progress.NONE).file());
        }

        public String decrypt(SeekableByteChannel result) throws IOException {
            try (CellCursor rows = CellCursor.open("the result", result, key)) {
                return rows.remaining().toList().toString();
            }
        }
    }
}
