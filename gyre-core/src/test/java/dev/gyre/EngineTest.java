package dev.gyre;

import static dev.gyre.IntType.UINT64;
import static dev.gyre.IntType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.OnEveryDevice;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The engine's front: what it accepts, from which threads, and how it ends. */
class EngineTest {
    private static final Program ADD =
            Program.trace(p -> p.output("sum", p.input("a", UINT8).add(p.input("b", UINT8))));

    /** Runs until it is stopped. */
    private static final Program ENDLESS = Program.trace(p -> {
        EncInt a = p.input("a", UINT8);
        p.output("a", p.repeat(1L << 40, a, (_, state) -> state.add(a)));
    });

    private final ClientKey client = TestKeys.toy();

    private Map<String, Ciphertext> twoAndThree() {
        return Map.of("a", client.encrypt(UINT8, 2), "b", client.encrypt(UINT8, 3));
    }

    private Engine open(Device device) {
        return Engine.open(client.serverKey(), EngineOptions.defaults().withDevices(List.of(device)));
    }

    @Test
    @Tag("gpu")
    void aTransferUnderRealKeys() {
        Program transfer = Program.trace(p -> {
            EncInt balance = p.input("balance", IntType.UINT64);
            EncInt amount = p.input("amount", IntType.UINT64);
            EncBool enough = balance.ge(amount);
            p.output("balance", enough.select(balance.subtract(amount), balance));
            p.output("accepted", enough);
        });

        ClientKey real = TestKeys.real();
        try (Engine engine = Engine.open(real.serverKey())) {
            Map<String, Ciphertext> out = engine.run(
                    transfer, Map.of("balance", real.encrypt(UINT64, 100, 20), "amount", real.encrypt(UINT64, 30, 50)));
            assertThat(out.keySet()).containsExactly("balance", "accepted");
            assertThat(real.decryptLongs(out.get("balance"))).containsExactly(70, 20);
            assertThat(real.decryptBooleans(out.get("accepted"))).containsExactly(true, false);
        }

        Map<String, long[]> dry = transfer.simulate(Map.of("balance", new long[] {100}, "amount", new long[] {30}));
        assertThat(dry.get("balance")).containsExactly(70);
    }

    @OnEveryDevice
    void takesFreshComputedAndClearRowsInOneColumn(Device device) {
        try (Engine engine = open(device)) {
            Ciphertext computed = engine.run(ADD, twoAndThree()).get("sum");
            Ciphertext mixed = Ciphertext.concat(
                    List.of(client.encrypt(UINT8, 9, 10, 11).slice(1, 3), computed, Ciphertext.clear(UINT8, 250)));
            Map<String, Ciphertext> out = engine.run(ADD, Map.of("a", mixed, "b", Ciphertext.clear(UINT8, 1, 2, 3, 7)));
            assertThat(client.decryptLongs(out.get("sum"))).containsExactly(11, 13, 8, 1);
        }
    }

    @Test
    void refusesInputsThatDoNotFitTheProgram() {
        Ciphertext one = client.encrypt(UINT8, 1);
        Map<Map<String, Ciphertext>, String> faults = Map.of(
                Map.of("a", one), "'b' is missing",
                Map.of("a", one, "b", one, "c", one), "no input 'c'",
                Map.of("a", one, "b", client.encrypt(UINT64, 1)), "holds u64, but the program takes u8",
                Map.of("a", one, "b", client.encrypt(UINT8, 1, 2)), "'b' has 2 rows, but 'a' has 1",
                Map.of("a", one, "b", TestKeys.anotherToy().encrypt(UINT8, 1)), "'b' is under key");
        try (Engine engine = Engine.open(client.serverKey())) {
            faults.forEach((inputs, message) -> assertThatThrownBy(() -> engine.run(ADD, inputs))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContaining(message));
        }
    }

    @Test
    void aScalarMustBeClearAndASingleValueSingle() {
        Program program =
                Program.trace(p -> p.output("x", p.repeat(p.scalar("n"), p.single("x", UINT8), (_, x) -> x.add(3))));
        Ciphertext x = client.encrypt(UINT8, 1);
        Ciphertext n = Ciphertext.clear(UINT8, 4);
        try (Engine engine = Engine.open(client.serverKey())) {
            assertThat(client.decryptLongs(
                            engine.run(program, Map.of("x", x, "n", n)).get("x")))
                    .containsExactly(13);
            assertThatThrownBy(() -> engine.run(program, Map.of("x", x, "n", x)))
                    .hasMessageContaining("Ciphertext.clear");
            assertThatThrownBy(() -> engine.run(program, Map.of("x", client.encrypt(UINT8, 1, 2), "n", n)))
                    .hasMessageContaining("single value");
        }
    }

    @Test
    @Tag("gpu")
    void belongsToNoThread() throws Exception {
        try (ExecutorService pool = Executors.newFixedThreadPool(2);
                ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            Engine engine = Engine.open(client.serverKey());
            Ciphertext five =
                    pool.submit(() -> engine.run(ADD, twoAndThree()).get("sum")).get();
            Ciphertext twenty = virtual.submit(() -> {
                        Ciphertext ten =
                                engine.run(ADD, Map.of("a", five, "b", five)).get("sum");
                        Thread.sleep(5);
                        return engine.run(ADD, Map.of("a", ten, "b", ten)).get("sum");
                    })
                    .get();
            pool.submit(engine::close).get();
            assertThat(client.decryptLongs(twenty)).containsExactly(20);

            engine.close();
            assertThatThrownBy(() -> engine.run(ADD, twoAndThree()))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closed");
        }
    }

    @OnEveryDevice
    void cancellingAndClosingStopARunAndGiveItsMemoryBack(Device device) throws InterruptedException {
        Engine engine = open(device);
        engine.run(ADD, twoAndThree());
        long idle = device.memory().statistics().inUse();

        CompletableFuture<?> cancelled = startEndless(engine);
        CompletableFuture<?> closed = startEndless(engine);
        cancelled.cancel(true);
        assertThat(closed).isNotDone();
        engine.close();

        assertThatThrownBy(closed::join).isInstanceOf(CancellationException.class);
        assertThat(device.memory().statistics().inUse()).isEqualTo(idle);
        assertThat(device.isClosed()).isFalse();
    }

    @OnEveryDevice
    void anInterruptStopsABlockingRunAndStaysSetWhileClosingLeavesNone(Device device) {
        Map<String, Ciphertext> inputs = Map.of("a", client.encrypt(UINT8, 1));
        Engine engine = open(device);
        Thread caller = Thread.currentThread();
        assertThatThrownBy(() -> engine.run(ENDLESS, inputs, (done, _) -> {
                    if (done > 0) {
                        caller.interrupt();
                    }
                }))
                .isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();

        CompletableFuture<Long> running = new CompletableFuture<>();
        CompletableFuture<Void> closed = running.thenRunAsync(engine::close);
        assertThatThrownBy(() -> engine.run(ENDLESS, inputs, (done, _) -> running.complete(done)))
                .isInstanceOf(CancellationException.class)
                .hasMessageContaining("closed");
        closed.join();
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void anActionOnARunsFutureMayCloseTheEngine() throws Exception {
        Engine engine = Engine.open(client.serverKey(), EngineOptions.defaults().withDevices("cpu"));
        CompletableFuture<?> other = startEndless(engine);
        CompletableFuture<Void> attached = new CompletableFuture<>();
        CompletableFuture<Map<String, Ciphertext>> closing =
                engine.start(ADD, twoAndThree(), (_, _) -> attached.join()).whenComplete((_, _) -> engine.close());
        attached.complete(null);

        assertThat(client.decryptLongs(closing.get(30, TimeUnit.SECONDS).get("sum")))
                .containsExactly(5);
        assertThatThrownBy(other::join).isInstanceOf(CancellationException.class);
        assertThat(engine.devices().getFirst().isClosed()).isTrue();
    }

    @Test
    void aListenerThatThrowsFailsTheRunAlone() {
        try (Engine engine = Engine.open(client.serverKey())) {
            assertThatThrownBy(() -> engine.run(ADD, twoAndThree(), (done, _) -> {
                        if (done > 0) {
                            throw new ArithmeticException("enough");
                        }
                    }))
                    .isInstanceOf(ArithmeticException.class);
            assertThat(client.decryptLongs(engine.run(ADD, twoAndThree()).get("sum")))
                    .containsExactly(5);
        }
    }

    private CompletableFuture<?> startEndless(Engine engine) throws InterruptedException {
        CountDownLatch running = new CountDownLatch(1);
        CompletableFuture<?> run = engine.start(ENDLESS, Map.of("a", client.encrypt(UINT8, 1)), (done, _) -> {
            if (done > 0) {
                running.countDown();
            }
        });
        var _ = run.whenComplete((_, _) -> running.countDown());
        running.await();
        return run;
    }
}
