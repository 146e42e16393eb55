package dev.gyre.bench;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Cost;
import dev.gyre.EncInt;
import dev.gyre.EncValue;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Timing;
import dev.gyre.internal.Access;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.tfhe.cpu.CpuKernels;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Addition, comparison and multiplication through {@link Engine#run}, from fresh ciphertexts in the heap to results in
 * the heap, with the key resident and the plan compiled. A unit is one operation. Each is timed on one row, for
 * latency, and on rows enough to fill the device, for throughput. Every result is decrypted and checked.
 */
final class IntegerSuite {
    /** An operation on two columns, and the exact result that it should wrap. */
    record Operation(String name, BiFunction<EncInt, EncInt, EncValue> traced, BinaryOperator<BigInteger> exact) {}

    static final List<Operation> OPERATIONS = List.of(
            new Operation("add", EncInt::add, BigInteger::add),
            new Operation("lt", EncInt::lt, (a, b) -> a.compareTo(b) < 0 ? BigInteger.ONE : BigInteger.ZERO),
            new Operation("multiply", EncInt::multiply, BigInteger::multiply));

    private static final String RESULT = "result";

    /** A batch for throughput fills the device at least this many times. */
    private static final int WAVES = 32;

    private static final double SECONDS_A_ROW = 0.3;
    private static final int MOST_RUNS = 31;
    private static final double WARM_UP_SECONDS = 1;

    private final ClientKey key;
    private final Engine engine;
    private final DeviceContext site;
    private final String suffix;
    private final Random random = new Random(1);

    /** {@code suffix} ends the name of each row. */
    IntegerSuite(ClientKey key, Engine engine, String suffix) {
        this.key = key;
        this.engine = engine;
        this.suffix = suffix;
        site = Access.scheduler(engine).devices().getFirst();
    }

    static void run(Device device, Consumer<Measurement> report) {
        if (device instanceof HostDevice) {
            CpuKernels.awaitFullSpeed();
        }
        for (ClientKey.Profile profile : ClientKey.Profile.values()) {
            ClientKey key = ClientKey.generate(profile);
            try (Engine engine =
                    Engine.open(key.serverKey(), EngineOptions.defaults().withDevices(List.of(device)))) {
                new IntegerSuite(key, engine, profile == ClientKey.Profile.LATENCY ? "-multi-bit" : "")
                        .measureAll(report);
            }
        }
    }

    void measureAll(Consumer<Measurement> report) {
        warmUp();
        for (IntType type : List.of(IntType.UINT8, IntType.UINT32, IntType.UINT64)) {
            for (Operation operation : OPERATIONS) {
                Program program = program(operation, type);
                report.accept(measure(operation, type, program, 1));
                report.accept(measure(operation, type, program, rowsToFill(program)));
            }
        }
    }

    /** On one row it adds the sum of the layers' times, which is what the run would take if the engine took none. */
    Measurement measure(Operation operation, IntType type, Program program, int rows) {
        List<BigInteger> a = values(type, rows);
        List<BigInteger> b = values(type, rows);
        Map<String, Ciphertext> inputs = Map.of("a", key.encrypt(type, a), "b", key.encrypt(type, b));
        List<BigInteger> expected = IntStream.range(0, rows)
                .mapToObj(row -> type.wrap(operation.exact().apply(a.get(row), b.get(row))))
                .toList();
        String name = type + "-" + operation.name() + suffix;
        Consumer<Ciphertext> check = result -> {
            if (!key.decryptBigIntegers(result).equals(expected)) {
                throw new IllegalStateException(name + " gave a wrong result on " + site.device());
            }
        };
        Cost cost = engine.cost(program, rows);
        List<Double> times = new ArrayList<>();
        for (double spent = 0; spent < SECONDS_A_ROW && times.size() < MOST_RUNS; spent += times.getLast()) {
            long start = System.nanoTime();
            Map<String, Ciphertext> outputs = engine.run(program, inputs);
            times.add((System.nanoTime() - start) / 1e9);
            check.accept(Objects.requireNonNull(outputs.get(RESULT)));
        }
        double seconds =
                Timing.median(times.stream().mapToDouble(Double::doubleValue).toArray());
        Measurement row = Measurement.of(name, site.device().name(), rows, rows, seconds)
                .with("bootstraps_per_row", (double) cost.bootstraps() / rows)
                .with("layers", cost.layers());
        if (rows > 1) {
            return row.with("bootstraps_per_second", (double) cost.bootstraps() / seconds);
        }
        double layers = new LayerTimes(site, program).sum(inputs, times.size(), check);
        return row.with("layers_milliseconds", layers * 1e3).with("ratio_to_layers", seconds / layers);
    }

    static Program program(Operation operation, IntType type) {
        return Program.trace(p -> p.output(RESULT, operation.traced().apply(p.input("a", type), p.input("b", type))));
    }

    /**
     * Uploads the key. On a GPU the engine's own path counts too, so a program with no bootstraps runs until the JIT has
     * compiled that, as it has in a server.
     */
    private void warmUp() {
        Ciphertext one = key.encrypt(IntType.UINT64, 1);
        Map<String, Ciphertext> inputs = Map.of("a", one, "b", one);
        engine.run(program(OPERATIONS.getFirst(), IntType.UINT64), inputs);
        Program free = program(new Operation("not", (a, _) -> a.not(), (a, _) -> a.not()), IntType.UINT64);
        for (double spent = 0; spent < WARM_UP_SECONDS && !(site.device() instanceof HostDevice); ) {
            spent += Timing.seconds(() -> engine.run(free, inputs));
        }
    }

    /** A multiple of the device's width, or a quarter of it if the operation is wide enough by itself. */
    private int rowsToFill(Program program) {
        long width = site.capacity().width();
        long perRow = engine.cost(program, width).bootstraps() / width;
        return Math.toIntExact(Math.max(2, perRow <= WAVES ? WAVES / perRow * width : width / 4));
    }

    private List<BigInteger> values(IntType type, int rows) {
        return Stream.generate(() -> new BigInteger(type.bits(), random))
                .limit(rows)
                .toList();
    }
}
