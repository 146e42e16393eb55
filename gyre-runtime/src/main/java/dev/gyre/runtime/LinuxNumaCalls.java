package dev.gyre.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;

/** Linux's system calls, by number: the C library has no functions for the memory policy, and libnuma may be absent. */
final class LinuxNumaCalls implements NumaCalls {
    static final int DEFAULT = 0;
    static final int PREFERRED = 1;
    static final int INTERLEAVE = 3;

    private static final int MOVE_PAGES = 2;
    private static final int ARGUMENTS = 7;

    private static final String ARCH = System.getProperty("os.arch");
    private static final boolean X86 = ARCH.equals("amd64");
    private static final int SCHED_SETAFFINITY = X86 ? 203 : 122;
    private static final int MBIND = X86 ? 237 : 235;
    private static final int SET_MEMPOLICY = X86 ? 238 : 237;
    private static final int GET_MEMPOLICY = X86 ? 239 : 236;

    @Override
    public boolean mayPlace() {
        try {
            return (X86 || ARCH.equals("aarch64")) && policy() == DEFAULT;
        } catch (IllegalCallerException _) {
            return false;
        }
    }

    /** This thread's memory policy, or −1 if the system will not say. */
    int policy() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mode = arena.allocate(JAVA_INT);
            return call(GET_MEMPOLICY, mode.address()) == 0 ? mode.get(JAVA_INT, 0) : -1;
        }
    }

    @Override
    public void allocateOn(BitSet nodes) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocateFrom(JAVA_LONG, nodes.toLongArray());
            call(SET_MEMPOLICY, nodes.cardinality() == 1 ? PREFERRED : INTERLEAVE, mask.address(), maxNode(mask));
        }
    }

    @Override
    public void move(MemorySegment memory, int node) {
        // A multiple of every page size in use.
        long page = 1 << 16;
        long start = (memory.address() + page - 1) & -page;
        long end = (memory.address() + memory.byteSize()) & -page;
        if (start < end) {
            BitSet nodes = new BitSet();
            nodes.set(node);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment mask = arena.allocateFrom(JAVA_LONG, nodes.toLongArray());
                call(MBIND, start, end - start, PREFERRED, mask.address(), maxNode(mask), MOVE_PAGES);
            }
        }
    }

    @Override
    public void runOn(BitSet cpus) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocateFrom(JAVA_LONG, cpus.toLongArray());
            call(SCHED_SETAFFINITY, 0, mask.byteSize(), mask.address());
        }
    }

    /** The kernel reads one bit fewer than it is told. */
    private static long maxNode(MemorySegment mask) {
        return mask.byteSize() * Byte.SIZE + 1;
    }

    /** It is called a few times for each slab or thread, so the handle is not worth keeping. */
    private static long call(long... numberAndArguments) {
        Linker linker = Linker.nativeLinker();
        MethodHandle syscall = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("syscall"),
                FunctionDescriptor.of(
                        JAVA_LONG, Collections.nCopies(ARGUMENTS, JAVA_LONG).toArray(MemoryLayout[]::new)),
                Linker.Option.firstVariadicArg(1));
        try {
            return (long) syscall.asSpreader(long[].class, ARGUMENTS)
                    .invokeExact(Arrays.copyOf(numberAndArguments, ARGUMENTS));
        } catch (Throwable e) {
            throw new LinkageError("cannot make a system call", e);
        }
    }
}
