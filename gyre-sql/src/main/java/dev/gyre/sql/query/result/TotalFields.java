package dev.gyre.sql.query.result;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.tfhe.scan.IntegerEncoding;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * A column whose values are bit fields of a batch's totals.
 *
 * @param places where each copy of the map starts. Each gives a row for every group
 */
public record TotalFields(List<Integer> places, FieldMap map) implements Batch.Vector {
    /**
     * Each row's value. A null is NULL, which no reducer counts.
     *
     * @param decrypted the integer that each of the batch's ciphertexts holds
     * @param dictionaries the words of the table's text columns
     */
    List<@Nullable Object> values(List<BigInteger> decrypted, IntFunction<List<String>> dictionaries) {
        List<BigInteger> totals = decrypted.stream()
                .gather(Gatherers.windowFixed(map.parts()))
                .map(parts -> parts.stream()
                        .reduce((a, b) -> a.add(b).mod(IntegerEncoding.MODULUS))
                        .orElseThrow())
                .toList();
        Reader reader = new Reader(
                map.signed() ? totals.stream().map(IntegerEncoding::signed).toList() : totals,
                map.texts().stream()
                        .map(axis -> new Classes(axis, dictionaries.apply(axis.column())))
                        .toList());
        List<@Nullable Object> values = new ArrayList<>();
        for (int place : places) {
            for (int group = 0; group < map.groups(); group++) {
                Object value = map.fields().isEmpty() ? null : reader.reduce(place, group, 0, 0, 1);
                values.add(value == null ? map.otherwise() : value);
            }
        }
        return values;
    }

    /** The class of each code of a tested column. */
    private static final class Classes {
        final int count;
        private final int other;
        private final List<String> words;
        private final Map<String, Integer> ofLiteral = new HashMap<>();

        Classes(FieldMap.TextAxis axis, List<String> words) {
            this.count = axis.classCount();
            this.other = axis.classes().getLast();
            this.words = words;
            for (int i = 0; i < axis.literals().size(); i++) {
                ofLiteral.put(axis.literals().get(i), axis.classes().get(i));
            }
        }

        int of(int code) {
            return code >= 0 && code < words.size() ? ofLiteral.getOrDefault(words.get(code), other) : other;
        }
    }

    private final class Reader {
        private final List<BigInteger> totals;
        private final List<Classes> classes;
        private final int[] codes = new int[map.texts().size()];

        Reader(List<BigInteger> totals, List<Classes> classes) {
            this.totals = totals;
            this.classes = classes;
        }

        /** Reduces over the codes of one text axis and those after it. */
        @Nullable
        Object reduce(int place, int group, int axis, int textCase, int weight) {
            if (axis == codes.length) {
                int index = map.cases().get(textCase);
                return index < 0 ? null : read(map.fields().get(index), place, group);
            }
            FieldMap.Codes source = map.texts().get(axis).codes();
            int first = switch (source) {
                case FieldMap.Every _ -> 0;
                case FieldMap.OfGroup(List<Integer> ofGroup) -> ofGroup.get(group);
                case FieldMap.Stored(int step, int width) ->
                    field(place + step, width).intValue();
            };
            Object value = null;
            for (int i = 0; i < (source instanceof FieldMap.Every(int size) ? size : 1); i++) {
                codes[axis] = first + i;
                Classes known = classes.get(axis);
                value = map.reducer()
                        .combine(
                                value,
                                reduce(
                                        place,
                                        group,
                                        axis + 1,
                                        textCase + weight * known.of(first + i),
                                        weight * known.count));
            }
            return value;
        }

        private @Nullable Object read(FieldMap.Fields fields, int place, int group) {
            int start = place + fields.groups().get(group);
            for (int axis = 0; axis < codes.length; axis++) {
                List<Integer> steps = fields.codes().get(axis);
                start += steps.isEmpty() ? 0 : steps.get(codes[axis]);
            }
            if (fields.values().isEmpty()) {
                return field(start, fields.width());
            }
            Object value = null;
            for (int cell = 0; cell < fields.cells().size(); cell++) {
                if (field(start + fields.cells().get(cell), fields.width()).signum() != 0) {
                    value = map.reducer().combine(value, fields.values().get(cell));
                }
            }
            return value;
        }

        private BigInteger field(int place, int width) {
            return IntegerEncoding.field(totals.get(place / N), place % N, width, map.signed());
        }
    }
}
