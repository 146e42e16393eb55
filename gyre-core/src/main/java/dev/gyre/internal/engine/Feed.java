package dev.gyre.internal.engine;

import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.CastBlocks;
import dev.gyre.internal.data.Casting;
import dev.gyre.internal.data.Workplace;
import dev.gyre.internal.ir.Op;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Takes a slice of some inputs to the places where a routine wants them: one upload of their payloads end to end, then
 * each form's own expansion on the device.
 *
 * @param rows how many rows of each column
 */
record Feed(Site site, Inputs inputs, List<Op.Input> which, Routine routine, long rows) {
    /** A run of blocks, with the word where its payload starts and the word where its blocks will. */
    private record Part(BlockData data, long from, long to) {}

    long payloadWords(long firstRow) {
        List<Part> parts = parts(firstRow);
        return parts.isEmpty()
                ? 0
                : parts.getLast().from() + payloadWords(parts.getLast().data());
    }

    Thunk thunk(Scalar firstRow, Buffer<Long> payloads, Buffer<Long> blocks) {
        if (which.isEmpty()) {
            return Thunk.sequence();
        }
        int words = site.evaluator().blockWords();
        Buffer<Long> used = payloads.slice(Scalar.of(0), Scalar.computed(frame -> payloadWords(frame.value(firstRow))));
        Thunk upload = Thunk.upload(used, (frame, bytes) -> {
            for (Part part : parts(frame.value(firstRow))) {
                long size = payloadWords(part.data()) * Long.BYTES;
                part.data().writePayload(bytes.asSlice(part.from() * Long.BYTES, size), words);
            }
        });
        Thunk expand = Thunk.kernel("expand", List.of(payloads, blocks), frame -> {
            for (List<Part> group : groups(parts(frame.value(firstRow)))) {
                expand(group, site.on(frame.stream()), frame.span(payloads), frame.span(blocks));
            }
        });
        return Thunk.sequence(upload, expand);
    }

    /** Each part by itself, except for neighbours that share their bootstraps. */
    private List<List<Part>> groups(List<Part> parts) {
        List<List<Part>> groups = new ArrayList<>();
        Part previous = null;
        for (Part part : parts) {
            if (previous == null || end(previous) != part.to() || !Casting.together(previous.data(), part.data())) {
                groups.add(new ArrayList<>());
            }
            groups.getLast().add(part);
            previous = part;
        }
        return groups;
    }

    private void expand(List<Part> group, Workplace place, Span<Long> payloads, Span<Long> blocks) {
        Part first = group.getFirst();
        Part last = group.getLast();
        Span<Long> from = payloads.slice(first.from(), last.from() + payloadWords(last.data()) - first.from());
        Span<Long> to = blocks.slice(first.to(), end(last) - first.to());
        if (group.size() == 1) {
            first.data().expand(place, from, to);
        } else {
            Casting.expand(
                    place, group.stream().map(part -> (CastBlocks) part.data()).toList(), from, to);
        }
    }

    private long end(Part part) {
        return part.to() + (long) part.data().count() * site.evaluator().blockWords();
    }

    private List<Part> parts(long firstRow) {
        int words = site.evaluator().blockWords();
        List<Part> parts = new ArrayList<>();
        long from = 0;
        for (Op.Input input : which) {
            long to = Objects.requireNonNull(routine.inputs().get(input.name())).first() * words;
            for (BlockData data : inputs.of(input, firstRow, rows).pieces()) {
                parts.add(new Part(data, from, to));
                from += payloadWords(data);
                to += (long) data.count() * words;
            }
        }
        return parts;
    }

    private long payloadWords(BlockData data) {
        return data.payloadWords(site.evaluator().blockWords());
    }
}
