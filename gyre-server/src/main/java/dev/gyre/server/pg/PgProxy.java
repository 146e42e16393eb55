package dev.gyre.server.pg;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.api.HostPorts;
import dev.gyre.server.client.KeyHolder;
import dev.gyre.server.pg.catalog.SystemTables;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.BufferUnderflowException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** A running proxy. Decrypted rows cross its connections, so it listens on loopback alone. Each has a virtual thread. */
public final class PgProxy implements Closeable {
    private static final int CONNECTIONS = 256;
    private static final int STARTUP_BYTES = 10_000;
    private static final int STARTUP_MILLISECONDS = 60_000;
    private static final int CANCEL_REQUEST = 1234 << 16 | 5678;
    private static final Set<Integer> ENCRYPTION_REQUESTS = Set.of(1234 << 16 | 5679, 1234 << 16 | 5680);
    private static final SecureRandom RANDOM = new SecureRandom();

    private final InetSocketAddress address;
    private final KeyHolder holder;
    private final Scram scram;
    private final Function<Throwable, String> wording;
    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

    /** By the secret with which a client cancels. */
    private final Map<Long, PgSession> sessions = new ConcurrentHashMap<>();

    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    /** Starts listening. The wording gives the message for a failure. */
    public PgProxy(InetSocketAddress address, KeyHolder holder, String password, Function<Throwable, String> wording)
            throws IOException {
        this.address = requireLoopback(address);
        this.holder = holder;
        this.wording = wording;
        scram = new Scram(password);
        try {
            listener = new ServerSocket(address.getPort(), CONNECTIONS, address.getAddress());
        } catch (BindException e) {
            throw HostPorts.cannotListen(address, e);
        }
        threads.execute(this::accept);
    }

    public static InetSocketAddress requireLoopback(InetSocketAddress address) {
        if (!address.getAddress().isLoopbackAddress()) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED,
                    "the proxy gives out decrypted rows, so it listens only on a loopback address such as 127.0.0.1, which "
                            + address.getHostString() + " is not");
        }
        return address;
    }

    public static String newPassword() {
        return HexFormat.of().toHexDigits(RANDOM.nextLong()) + HexFormat.of().toHexDigits(RANDOM.nextLong());
    }

    /** As libpq takes it, with no password. */
    public URI url() {
        return URI.create("postgresql://" + SystemTables.NAME + "@"
                + HostPorts.authority(address, listener.getLocalPort()) + "/" + SystemTables.NAME);
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                synchronized (sockets) {
                    if (listener.isClosed()) {
                        socket.close();
                    } else {
                        sockets.add(socket);
                        threads.execute(() -> serve(socket));
                    }
                }
            } catch (IOException _) {
                // It was closed, or the process has no file descriptor to spare just now.
                LockSupport.parkNanos(10_000_000);
            }
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            PgWire wire = new PgWire(socket);
            try {
                socket.setSoTimeout(STARTUP_MILLISECONDS);
                if (startUp(wire)) {
                    socket.setSoTimeout(0);
                    converse(wire);
                }
            } catch (PgError | BufferUnderflowException e) {
                wire.send("FATAL", PgError.of(e, "", 0, wording));
                wire.flush();
            }
        } catch (IOException _) {
            // The client has gone.
        } finally {
            sockets.remove(socket);
        }
    }

    /** Whether a session follows. Any user's and any database's name will do: there is one of each. */
    private boolean startUp(PgWire wire) throws IOException {
        PgWire.Message message = wire.read('\0', STARTUP_BYTES);
        int code = message.body().getInt();
        for (int asked = 0; asked < ENCRYPTION_REQUESTS.size() && ENCRYPTION_REQUESTS.contains(code); asked++) {
            wire.declineEncryption();
            message = wire.read('\0', STARTUP_BYTES);
            code = message.body().getInt();
        }
        if (code == CANCEL_REQUEST) {
            Optional.ofNullable(sessions.get(message.body().getLong())).ifPresent(PgSession::cancel);
            return false;
        } else if (code >>> 16 != 3) {
            throw new PgError("0A000", "the proxy speaks version 3.0 of the protocol");
        } else if (sockets.size() > CONNECTIONS) {
            throw new PgError("53300", "the limit on the proxy's connections is " + CONNECTIONS);
        }
        List<String> extensions = new ArrayList<>();
        for (String name = message.string(); !name.isEmpty(); name = message.string()) {
            String _ = message.string();
            if (name.startsWith("_pq_.")) {
                extensions.add(name);
            }
        }
        if ((code & 0xFFFF) > 0 || !extensions.isEmpty()) {
            wire.send('v', body -> {
                body.writeInt(3 << 16);
                body.writeInt(extensions.size());
                for (String name : extensions) {
                    body.string(name);
                }
            });
        }
        scram.authenticate(wire);
        return true;
    }

    private void converse(PgWire wire) throws IOException {
        for (Map.Entry<String, String> setting : PgSettings.REPORTED.entrySet()) {
            wire.send('S', body -> {
                body.string(setting.getKey());
                body.string(setting.getValue());
            });
        }
        long secret = RANDOM.nextLong() & Long.MAX_VALUE;
        wire.send('K', body -> body.writeLong(secret));
        try (PgSession session = new PgSession(wire, holder, wording)) {
            sessions.put(secret, session);
            session.serve();
        } finally {
            sessions.remove(secret);
        }
    }

    /** Cancels the queries that are running, on the server too. */
    @Override
    public void close() throws IOException {
        synchronized (sockets) {
            listener.close();
        }
        sessions.values().forEach(PgSession::cancel);
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.close();
    }
}
