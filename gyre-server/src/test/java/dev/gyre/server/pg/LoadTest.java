package dev.gyre.server.pg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.server.http.TestServer;
import dev.gyre.server.store.Folders;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
@Timeout(400)
class LoadTest {
    private static final int OWNERS = 5;
    private static final int CLIENTS = 50;
    private static final int ROWS = 40;

    @Test
    void fiftyClientsOfFiveOwnersGetTheirOwnAnswersInFlatMemory(@TempDir Path folder) throws Exception {
        List<PgProxy> proxies = new ArrayList<>();
        try (TestServer server = new TestServer(folder)) {
            for (int owner = 1; owner <= OWNERS; owner++) {
                int step = owner;
                TestServer.Owner client = server.owner("owner" + owner);
                client.push(
                        "numbers",
                        IntStream.rangeClosed(1, ROWS)
                                .mapToObj(i -> i + "," + i * step + "\n")
                                .collect(Collectors.joining("", "id,n\n", "")));
                proxies.add(ProxyFixture.proxy(client));
            }
            run(proxies, 2);
            long heap = liveBytes(server);
            long files = openFiles();
            run(proxies, 20);
            long growth = liveBytes(server) - heap;
            System.out.printf("heap %,d bytes, and %,d more after 1,000 queries%n", heap, growth);
            assertThat(growth).isLessThan(3 << 20);
            assertThat(openFiles() - files)
                    .as("the pool of connections may grow")
                    .isLessThan(2 * CLIENTS);
            for (int owner = 1; owner <= OWNERS; owner++) {
                assertThat(Folders.list(server.data.resolve("owners/owner" + owner + "/queries")))
                        .isEmpty();
            }
        } finally {
            for (PgProxy proxy : proxies) {
                proxy.close();
            }
        }
    }

    private static void run(List<PgProxy> proxies, int queriesEach) throws Exception {
        CyclicBarrier connected = new CyclicBarrier(CLIENTS);
        List<Callable<Void>> clients = IntStream.range(0, CLIENTS)
                .<Callable<Void>>mapToObj(client -> () -> {
                    Random random = new Random(client);
                    try (Connection connection = ProxyFixture.connect(proxies.get(client % OWNERS), "");
                            PreparedStatement query =
                                    connection.prepareStatement("SELECT COUNT(*), SUM(n) FROM numbers WHERE id <= ?")) {
                        connected.await();
                        for (int i = 0; i < queriesEach; i++) {
                            int last = 1 + random.nextInt(ROWS);
                            query.setInt(1, last);
                            assertThat(ProxyFixture.rows(query.executeQuery()))
                                    .isEqualTo(
                                            "[[" + last + ", " + (client % OWNERS + 1) * last * (last + 1) / 2 + "]]");
                        }
                    }
                    return null;
                })
                .toList();
        try (ExecutorService threads = Executors.newFixedThreadPool(CLIENTS)) {
            for (Future<Void> client : threads.invokeAll(clients)) {
                client.get();
            }
        }
    }

    /**
     * Of the server, the proxies and the clients together. The heap's own count would include threads' allocation buffers,
     * and the fillers that a collector leaves in place of dead objects.
     */
    private static long liveBytes(TestServer server) throws JMException {
        server.log.clear();
        String histogram = (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {new String[0]},
                        new String[] {String[].class.getName()});
        return histogram
                .lines()
                .filter(line -> line.matches(" *\\d+:.*") && !line.contains("jdk.internal.vm.Filler"))
                .mapToLong(line -> Long.parseLong(line.strip().split(" +")[2]))
                .sum();
    }

    private static long openFiles() {
        return ((com.sun.management.UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getOpenFileDescriptorCount();
    }
}
