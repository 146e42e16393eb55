package dev.gyre.sql.query.answer;

import dev.gyre.Ciphertext;
import dev.gyre.EncInt;
import dev.gyre.IntType;
import dev.gyre.Program;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Sorts encrypted rows of several columns with {@link EncInt#topBy}, which takes one key. A row is packed into words, keys
 * first, so that the earlier of two rows has the larger words.
 */
final class PackedSort {
    /** A column's place: it ends so many bits below the top of a word. */
    private record Field(int word, int end, IntType type, boolean descending) {
        /** Flipping these bits turns a value into a number that is larger the earlier it comes, and back. */
        BigInteger flips() {
            BigInteger sign = type.min().negate();
            return descending ? sign : sign.xor(unsigned().max());
        }

        IntType unsigned() {
            return IntType.unsigned(type.bits());
        }
    }

    private PackedSort() {}

    /**
     * Rows {@code from} to {@code to}, exclusive, of the sorted columns. Rows that tie come in any order.
     *
     * @param descending for each of the first columns, which are the keys
     */
    static List<Ciphertext> sort(
            List<Ciphertext> columns, List<Boolean> descending, int from, int to, SlotRunner runner) {
        int rows = (int) columns.getFirst().rows();
        List<IntType> types = columns.stream().map(Ciphertext::type).toList();
        List<Integer> widths = new ArrayList<>(List.of(0));
        List<Field> fields = new ArrayList<>();
        Map<String, Ciphertext> inputs = new HashMap<>();
        for (int i = 0; i < types.size(); i++) {
            if (widths.getLast() + types.get(i).bits() > IntType.MAX_BITS) {
                widths.add(0);
            }
            widths.add(widths.removeLast() + types.get(i).bits());
            fields.add(new Field(
                    widths.size() - 1, widths.getLast(), types.get(i), i >= descending.size() || descending.get(i)));
            inputs.put("in" + i, columns.get(i));
        }
        Program program = Program.trace(p -> {
            List<EncInt> words = new ArrayList<>();
            for (int i = 0; i < fields.size(); i++) {
                Field field = fields.get(i);
                int width = widths.get(field.word());
                EncInt placed = p.input("in" + i, field.type())
                        .cast(field.unsigned())
                        .xor(p.constant(field.unsigned(), field.flips()))
                        .cast(IntType.unsigned(width))
                        .shiftLeft(width - field.end());
                words.add(
                        field.word() == words.size()
                                ? placed
                                : words.removeLast().or(placed));
            }
            // The sort is stable, so keys that fill several words take one each, from the last.
            for (int word = fields.get(descending.size() - 1).word(); word >= 0; word--) {
                EncInt key = words.get(word);
                int wanted = word == 0 ? to : rows;
                words.replaceAll(each -> each.topBy(key, wanted));
            }
            for (int i = 0; i < fields.size(); i++) {
                Field field = fields.get(i);
                p.output(
                        String.valueOf(i),
                        words.get(field.word())
                                .shiftRight(widths.get(field.word()) - field.end())
                                .cast(field.unsigned())
                                .xor(p.constant(field.unsigned(), field.flips()))
                                .cast(field.type()));
            }
        });
        return runner.run(program, inputs, types, rows).stream()
                .map(column -> column.slice(from, to))
                .toList();
    }
}
