package dev.gyre;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_BYTES;

import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.forms.ColumnFormat;
import dev.gyre.internal.ir.Bindings;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.GraphLimits;
import dev.gyre.internal.saved.GraphReader;
import dev.gyre.internal.saved.GraphWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A computation on columns of encrypted values. It is immutable, belongs to no key or device, and runs on any number of
 * rows. It is compiled when first needed for a number of rows, and its latest plans are kept.
 */
public final class Program {
    /** How many bootstraps the GPU that {@link #cost} assumes runs at once. */
    private static final long REFERENCE_WIDTH = 528;

    private final Graph graph;

    private Program(Graph graph) {
        this.graph = graph;
    }

    /** Runs {@code body} once, on values that hold no data, and records what it does with them. */
    public static Program trace(Consumer<Tracer> body) {
        Recorder recorder = new Recorder();
        body.accept(new Tracer(recorder));
        return new Program(recorder.finish());
    }

    /** The cost of a run on a GPU that runs 528 bootstraps at once, and has room for all rows. */
    public Cost cost(long rows) {
        return cost(rows, Map.of());
    }

    /**
     * The cost of a program with scalar or array inputs.
     *
     * @param sizes by name, the value of each scalar and the length of each array. A clear single whose value is not among them is priced as an encrypted one.
     */
    public Cost cost(long rows, Map<String, Long> sizes) {
        if (graph.rearranges()) {
            return Simulation.cost(graph, rows, sizes, REFERENCE_WIDTH);
        }
        Routine routine = Compiler.compile(graph.bind(sizes, Map.of()), graph.rowsOfRun(rows), REFERENCE_WIDTH, sizes);
        if (routine.blocks() > Long.MAX_VALUE / BLOCK_BYTES) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    rows + " rows at once would take 2^63 bytes or more: ask for the cost of fewer");
        }
        Bindings bindings = Bindings.of(sizes);
        return new Cost(routine.bootstraps(bindings), routine.layers(bindings), routine.blocks() * BLOCK_BYTES);
    }

    /**
     * Runs on clear values, at once and with no key, through the very layers that an engine would run. Booleans are 0
     * and 1.
     *
     * @throws GyreException if an input is missing or does not fit its type, or a result does not fit a {@code long}
     */
    public Map<String, long[]> simulate(Map<String, long[]> inputs) {
        return ValueArrays.mapValues(
                simulateBigIntegers(ValueArrays.mapValues(inputs, ValueArrays::fromLongs)),
                values -> ValueArrays.toLongs(values, "simulateBigIntegers"));
    }

    /** As {@link #simulate}, for values of any width. */
    public Map<String, List<BigInteger>> simulateBigIntegers(Map<String, List<BigInteger>> inputs) {
        return Simulation.run(graph, inputs, REFERENCE_WIDTH);
    }

    /**
     * Writes a file, whole or not at all, in place of any that is there. It holds the operations, names and constants, none of
     * them encrypted, and no code.
     *
     * @throws GyreException if the program passes the limits of {@link #load(Path)}
     */
    public void save(Path file) throws IOException {
        AtomicFile.replace(file, this::save);
    }

    /** As {@link #save(Path)}, to a stream, which it leaves open. */
    public void save(OutputStream out) throws IOException {
        GraphLimits.check(graph, Map.of());
        ContainerWriter.write(out, FileKind.PROGRAM, ColumnFormat.NO_KEY, section -> GraphWriter.write(graph, section));
    }

    /**
     * Reads what {@link #save} wrote, and checks every operation's types again. A saved program has at most 1,024 inputs and
     * as many outputs, loops and branches 16 deep, and a size of about 50,000 additions of 32 bits. A row goes through at most
     * 2<sup>24</sup> operations, loops included: that is checked again with the scalars and arrays of each run.
     *
     * @throws GyreException if the file is of another kind, damaged, from a newer release, or passes those limits
     */
    public static Program load(Path file) throws IOException {
        return new Program(ContainerReader.open(file, FileKind.PROGRAM).readWhole(GraphReader::read));
    }

    /** As {@link #load(Path)}, from a stream, which it leaves open just behind the program. */
    public static Program load(InputStream in) throws IOException {
        return new Program(
                ContainerReader.of("the stream", in, FileKind.PROGRAM).readWhole(GraphReader::read));
    }

    Graph graph() {
        return graph;
    }

    /** The names and types of the inputs and outputs. */
    @Override
    public String toString() {
        return "Program" + graph;
    }
}
