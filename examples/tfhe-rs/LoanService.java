import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.gyre.*;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.Devices;
import dev.gyre.tfhers.TfheRs;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.UUID;
import java.util.concurrent.Executors;

/**
 * Decides on a loan without seeing the income, the debt or the decision. The argument is a port, or 0 for any.
 *
 * <pre>
 * POST /keys             a CompressedServerKey                  answers with a token
 * POST /decisions/TOKEN  two FheUint32s: income, then debt      answers with an FheBool
 * </pre>
 */
public final class LoanService {
    private static final long MAX_KEY_BYTES = 64 << 20;
    private static final long MAX_APPLICATION_BYTES = 1 << 20;
    private static final int MAX_KEYS = 8;
    private static final String DECISIONS = "/decisions/";

    private static final Program DECIDE = Program.trace(p -> {
        EncInt income = p.input("income", IntType.UINT32);
        EncInt debt = p.input("debt", IntType.UINT32);
        p.output("approved", income.ge(30_000).and(debt.le(income.shiftRight(2))));
    });

    /** By token, the least recently used first. */
    private final SequencedMap<String, ServerKey> keys = new LinkedHashMap<>(MAX_KEYS, 0.75f, true);

    /** All clients share the device, which keeps their keys between requests while it has room. */
    private final EngineOptions shared;

    private LoanService(Device device) {
        shared = EngineOptions.defaults().withDevices(List.of(device));
    }

    public static void main(String[] args) throws IOException {
        System.setProperty("sun.net.httpserver.maxReqTime", "120"); // seconds, so that a stalled upload ends
        int port = args.length > 0 ? Integer.parseInt(args[0]) : 8080;
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port), 0);
        server.createContext("/", new LoanService(Devices.open("auto"))::handle);
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.start();
        System.out.println("Listening on http://127.0.0.1:" + server.getAddress().getPort());
    }

    private void handle(HttpExchange request) throws IOException {
        try (request) {
            try {
                reply(request, 200, answer(request));
            } catch (Refusal refusal) {
                reply(request, refusal.status, refusal.getMessage().getBytes(UTF_8));
            } catch (GyreException badInput) {
                reply(request, 400, badInput.getMessage().getBytes(UTF_8));
            } catch (RuntimeException failure) {
                failure.printStackTrace();
                reply(request, 500, "the service failed".getBytes(UTF_8));
            }
        }
    }

    private byte[] answer(HttpExchange request) throws IOException, Refusal {
        String path = request.getRequestURI().getPath();
        if (!request.getRequestMethod().equals("POST")) {
            throw new Refusal(405, "use POST");
        } else if (path.equals("/keys")) {
            return remember(TfheRs.readServerKey(body(request, MAX_KEY_BYTES))).getBytes(UTF_8);
        } else if (path.startsWith(DECISIONS)) {
            InputStream application = body(request, MAX_APPLICATION_BYTES);
            return decide(keyOf(path.substring(DECISIONS.length())), application);
        }
        throw new Refusal(404, "use /keys or /decisions/TOKEN");
    }

    private byte[] decide(ServerKey key, InputStream application) throws IOException {
        Ciphertext income = TfheRs.readCiphertext(application, IntType.UINT32, key);
        Ciphertext debt = TfheRs.readCiphertext(application, IntType.UINT32, key);
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        try (Engine engine = Engine.open(key, shared)) {
            Map<String, Ciphertext> out = engine.run(DECIDE, Map.of("income", income, "debt", debt));
            TfheRs.write(out.get("approved"), answer);
        }
        return answer.toByteArray();
    }

    private synchronized String remember(ServerKey key) {
        if (keys.size() == MAX_KEYS) {
            keys.pollFirstEntry();
        }
        String token = UUID.randomUUID().toString();
        keys.put(token, key);
        return token;
    }

    private synchronized ServerKey keyOf(String token) throws Refusal {
        ServerKey key = keys.get(token);
        if (key == null) {
            throw new Refusal(404, "no key has this token: upload yours to /keys");
        }
        return key;
    }

    /** The HTTP server ends a body at its declared length, so that length is all there is to check. */
    private static InputStream body(HttpExchange request, long limit) throws Refusal {
        String length = request.getRequestHeaders().getFirst("Content-Length");
        if (length == null) {
            throw new Refusal(411, "give a Content-Length");
        }
        if (Long.parseLong(length) > limit) {
            throw new Refusal(413, "the limit is " + limit + " bytes");
        }
        return new BufferedInputStream(request.getRequestBody());
    }

    private static void reply(HttpExchange request, int status, byte[] body) throws IOException {
        request.sendResponseHeaders(status, body.length);
        request.getResponseBody().write(body);
        request.getResponseBody().flush(); // Closing would first wait for more of a request that was refused.
    }

    private static final class Refusal extends Exception {
        final int status;

        Refusal(int status, String message) {
            super(message);
            this.status = status;
        }
    }
}
