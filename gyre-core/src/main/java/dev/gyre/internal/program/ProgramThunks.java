package dev.gyre.internal.program;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.schedule.ChunkRange;
import dev.gyre.internal.schedule.ChunkThunks;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.ColumnUpload;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The thunks of one pass: for each range of chunks a loop, whose body uploads the chunk's slice of the inputs, runs the
 * routine, and downloads the outputs. A piece of the result is a run of blocks under its output's name.
 *
 * @param collectors by an output's name, how to take it off the device
 */
record ProgramThunks(ProgramWorkload work, ProgramInputs inputs, Function<String, Collector> collectors)
        implements ChunkThunks<Map.Entry<String, BlockData>> {
    @Override
    public Thunk thunks(DeviceContext device, List<ChunkRange> ranges, Consumer<Map.Entry<String, BlockData>> sink) {
        long words = device.evaluator().blockWords();
        long most = ranges.stream()
                .mapToLong(range -> work.routine(device, range.chunkRows()).blocks())
                .max()
                .orElseThrow();
        Buffer<Long> blocks = Buffer.temporary("blocks", LONG, Math.multiplyExact(most, words));
        Buffer<Long> payloads = ColumnUpload.payloads(
                ranges,
                range -> Math.max(
                        upload(device, range, true)
                                .map(columns -> columns.payloadWords(range))
                                .orElse(0L),
                        upload(device, range, false)
                                .map(singles -> singles.payloadWords(0))
                                .orElse(0L)));
        List<Thunk> loops = new ArrayList<>();
        for (ChunkRange range : ranges) {
            Routine routine = work.routine(device, range.chunkRows());
            // No step writes an input, so those that are the same for every chunk go up once.
            upload(device, range, false).ifPresent(singles -> loops.add(singles.thunk(Scalar.of(0), payloads, blocks)));
            loops.add(range.loop(firstRow -> {
                List<Thunk> body = new ArrayList<>();
                upload(device, range, true).ifPresent(columns -> body.add(columns.thunk(firstRow, payloads, blocks)));
                body.add(new StepThunks(device, blocks, inputs.sizes(), List.of()).of(routine.steps()));
                routine.outputs().forEach((name, place) -> {
                    Buffer<Long> output = blocks.slice(place.first() * words, place.blocks() * words);
                    body.add(collectors
                            .apply(name)
                            .collect(device, output, place.blocks(), data -> sink.accept(Map.entry(name, data))));
                });
                return Thunk.sequence(body);
            }));
        }
        return Thunk.sequence(loops);
    }

    /** Of the inputs that the routine reads, those that have a value for each row, or else all the others. */
    private Optional<ColumnUpload> upload(DeviceContext device, ChunkRange range, boolean perRow) {
        Map<String, Routine.Place> places =
                work.routine(device, range.chunkRows()).inputs();
        List<Op.Input> which = work.graph().inputs().stream()
                .filter(input -> input.perRow() == perRow && places.containsKey(input.name()))
                .toList();
        if (which.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new ColumnUpload(
                device,
                firstRow -> which.stream()
                        .map(input -> new ColumnUpload.PlacedColumn(
                                inputs.of(input, firstRow, range.chunkRows()),
                                Objects.requireNonNull(places.get(input.name())).first()))
                        .toList()));
    }
}
