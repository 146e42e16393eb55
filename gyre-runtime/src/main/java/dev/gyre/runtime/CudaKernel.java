package dev.gyre.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;

/** A kernel of a {@link CudaModule}, for {@link CudaStream#launch}. */
public final class CudaKernel {
    // Values of CUfunction_attribute.
    private static final int STATIC_SHARED_BYTES = 1;
    private static final int LOCAL_BYTES = 3;
    private static final int MAX_DYNAMIC_SHARED_BYTES = 8;

    private final CudaDevice device;
    private final String name;
    private final long handle;
    private final long[] parameterBytes;
    private final long packedBytes;
    private volatile int sharedAllowed;

    CudaKernel(CudaDevice device, String name, long handle) {
        this.device = device;
        this.name = name;
        this.handle = handle;
        parameterBytes = LongStream.iterate(0, index -> index + 1)
                .map(this::parameterBytes)
                .takeWhile(bytes -> bytes > 0)
                .toArray();
        packedBytes = LongStream.of(parameterBytes).map(CudaKernel::slot).sum();
        sharedAllowed = attribute(MAX_DYNAMIC_SHARED_BYTES);
    }

    /** Zero past the last parameter, which the driver marks only by refusing the index. */
    private long parameterBytes(long index) {
        return CudaDriver.result(size -> CudaDriver.result(offset -> {
            int status = device.context.status("cuFuncGetParamInfo", handle, index, offset, size);
            device.context.check(
                    "asking about " + this, status == CudaDriver.INVALID_VALUE ? CudaDriver.SUCCESS : status);
        }));
    }

    private static long slot(long bytes) {
        return (bytes + 15) & -16;
    }

    /** The name that it was declared with. */
    public String name() {
        return name;
    }

    /** The GPU that it is loaded on. */
    public CudaDevice device() {
        return device;
    }

    /** The local memory that each thread uses, spilled registers included. */
    public int localBytes() {
        return attribute(LOCAL_BYTES);
    }

    /** How many blocks of this shape one multiprocessor runs at once. */
    public int blocksPerMultiprocessor(int threads, int sharedBytes) {
        device.requireOpen();
        prepare(Grid.of(1, threads).withSharedBytes(sharedBytes));
        return (int) CudaDriver.result(out ->
                device.context.call("cuOccupancyMaxActiveBlocksPerMultiprocessor", out, handle, threads, sharedBytes));
    }

    private int attribute(int which) {
        device.requireOpen();
        return (int) CudaDriver.result(out -> device.context.call("cuFuncGetAttribute", out, which, handle));
    }

    /** Allows the grid's shared memory, and returns the {@code CUfunction}. */
    long prepare(Grid grid) {
        if (grid.sharedBytes() > sharedAllowed) {
            int most = device.properties().sharedMemoryPerBlock() - attribute(STATIC_SHARED_BYTES);
            if (grid.sharedBytes() > most) {
                throw new DeviceException(this + " asks for " + grid.sharedBytes() + " bytes of shared memory, and "
                        + device.name() + " allows it " + most);
            }
            device.context.call("cuFuncSetAttribute", handle, MAX_DYNAMIC_SHARED_BYTES, most);
            sharedAllowed = most;
        }
        return handle;
    }

    /** The arguments' values, followed by the array of pointers to them, which is returned. */
    MemorySegment pack(Object[] arguments, Arena arena) {
        if (arguments.length != parameterBytes.length) {
            throw new IllegalArgumentException(
                    this + " takes " + parameterBytes.length + " arguments, not " + arguments.length);
        }
        MemorySegment packed = arena.allocate(packedBytes + (arguments.length + 1L) * Long.BYTES, 16);
        MemorySegment pointers = packed.asSlice(packedBytes);
        long at = 0;
        for (int i = 0; i < arguments.length; i++) {
            MemorySegment value = packed.asSlice(at, parameterBytes[i]);
            switch (arguments[i]) {
                case Span<?> span -> sized(value, Long.BYTES, i).set(JAVA_LONG, 0, span.rawAddress());
                case Long v -> sized(value, Long.BYTES, i).set(JAVA_LONG, 0, v);
                case Integer v -> sized(value, Integer.BYTES, i).set(JAVA_INT, 0, v);
                case Double v -> sized(value, Double.BYTES, i).set(JAVA_DOUBLE, 0, v);
                case Float v -> sized(value, Float.BYTES, i).set(JAVA_FLOAT, 0, v);
                case Short v -> sized(value, Short.BYTES, i).set(JAVA_SHORT, 0, v);
                case Byte v -> sized(value, Byte.BYTES, i).set(JAVA_BYTE, 0, v);
                case MemorySegment bytes -> sized(value, bytes.byteSize(), i).copyFrom(bytes);
                case null, default ->
                    throw new IllegalArgumentException(
                            "argument " + (i + 1) + " of " + this + " must be a span, a number or a memory segment");
            }
            pointers.setAtIndex(JAVA_LONG, i, value.address());
            at += slot(parameterBytes[i]);
        }
        return pointers;
    }

    private MemorySegment sized(MemorySegment parameter, long given, int index) {
        if (parameter.byteSize() != given) {
            throw new IllegalArgumentException("argument " + (index + 1) + " of " + this + " has " + given
                    + " bytes, and the kernel takes " + parameter.byteSize());
        }
        return parameter;
    }

    @Override
    public String toString() {
        return "kernel '" + name + "'";
    }
}
