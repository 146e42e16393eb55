package dev.gyre.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Stands in for the NVIDIA driver until it is closed: one card, each thread's stack of contexts, and no work done. */
final class MockDriver implements AutoCloseable {
    static final long PRIMARY_CONTEXT = 0xC0;

    private static final int INVALID_CONTEXT = 201;
    private static final long GIBIBYTE = 1L << 30;

    /** The status that a function gives in place of success. */
    final Map<String, Integer> failures = new ConcurrentHashMap<>();

    private final ThreadLocal<Deque<Long>> contexts = ThreadLocal.withInitial(ArrayDeque::new);
    private final int version;
    private final int capability;
    private final CudaDriver real;

    MockDriver(int version, int builtWith, int capability) {
        this.version = version;
        this.capability = capability;
        real = CudaDriver.replace(new CudaDriver(name -> Optional.of(stub(name)), builtWith));
    }

    /** This thread's contexts, the current one first. */
    Deque<Long> contexts() {
        return contexts.get();
    }

    private MemorySegment stub(String name) {
        try {
            MethodHandle call = MethodHandles.lookup()
                    .bind(this, "call", MethodType.methodType(int.class, String.class, long.class, long.class));
            return Linker.nativeLinker()
                    .upcallStub(
                            call.bindTo(name), FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG), Arena.global());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    int call(String name, long first, long second) {
        switch (name) {
            case "cuDriverGetVersion" -> write(first, version);
            case "cuDeviceGetCount" -> write(first, 1);
            case "cuDeviceTotalMem_v2" -> write(first, GIBIBYTE);
            case "cuDeviceGetAttribute" ->
                write(first, second == 75 ? capability / 10 : second == 76 ? capability % 10 : 1);
            case "cuDevicePrimaryCtxRetain" -> write(first, PRIMARY_CONTEXT);
            case "cuCtxPushCurrent_v2" -> contexts().push(first);
            case "cuCtxPopCurrent_v2" -> contexts().poll();
            case "cuCtxSetCurrent" -> {
                contexts().poll();
                contexts().push(first);
            }
            case "cuMemGetInfo_v2", "cuStreamCreate", "cuEventCreate" -> {
                if (!Long.valueOf(PRIMARY_CONTEXT).equals(contexts().peek())) {
                    return INVALID_CONTEXT;
                }
                write(first, GIBIBYTE);
            }
            default -> {}
        }
        return failures.getOrDefault(name, 0);
    }

    private static void write(long address, long value) {
        MemorySegment.ofAddress(address).reinterpret(Long.BYTES).set(JAVA_LONG, 0, value);
    }

    @Override
    public void close() {
        CudaDriver.replace(real);
    }
}
