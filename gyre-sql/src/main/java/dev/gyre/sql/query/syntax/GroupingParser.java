package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads what follows {@code GROUP BY} as a list of keys, and the sets of those that rows are grouped by. */
final class GroupingParser {
    private static final int MAX_SETS = 256;

    private final Tokens tokens;
    private final ExpressionParser expressions;
    private final List<Select.Item> keys = new ArrayList<>();

    GroupingParser(Tokens tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    List<Select.Item> keys() {
        return List.copyOf(keys);
    }

    /** Each set takes one of every element's sets. */
    List<List<Integer>> sets() {
        return product(tokens.list(() -> element(true)));
    }

    private List<List<Integer>> product(List<List<List<Integer>>> elements) {
        List<List<Integer>> sets = List.of(List.of());
        for (List<List<Integer>> element : elements) {
            checkCount((long) sets.size() * element.size());
            sets = sets.stream()
                    .flatMap(set -> element.stream()
                            .map(more ->
                                    Stream.concat(set.stream(), more.stream()).toList()))
                    .toList();
        }
        return sets;
    }

    private void checkCount(long sets) {
        if (sets > MAX_SETS) {
            throw tokens.at()
                    .error(
                            ErrorCode.LIMIT_EXCEEDED,
                            "GROUP BY makes more than " + MAX_SETS + " grouping sets, the limit");
        }
    }

    private List<List<Integer>> element(boolean outermost) {
        if (outermost && tokens.word(1).equals("SETS") && tokens.accept("GROUPING")) {
            tokens.take();
            return tokens.enclosed(() -> element(false)).stream()
                    .flatMap(List::stream)
                    .toList();
        }
        if (!tokens.word(0).matches("ROLLUP|CUBE") || !tokens.word(1).equals("(")) {
            return List.of(together());
        }
        boolean cube = tokens.take().word().equals("CUBE");
        List<List<Integer>> parts = tokens.enclosed(this::together);
        checkCount(parts.size());
        return cube
                ? product(parts.stream()
                        .map(part -> List.of(part, List.<Integer>of()))
                        .toList())
                : IntStream.rangeClosed(0, parts.size())
                        .mapToObj(dropped -> parts.stream()
                                .limit((long) parts.size() - dropped)
                                .flatMap(List::stream)
                                .toList())
                        .toList();
    }

    /** One key, or any number in parentheses. */
    private List<Integer> together() {
        if (tokens.word(1).equals(")") && tokens.accept("(")) {
            tokens.take();
            return List.of();
        }
        return tokens.opensList() && !tokens.opensQuery(0) ? tokens.enclosed(this::key) : List.of(key());
    }

    private int key() {
        int start = tokens.mark();
        keys.add(new Select.Item(expressions.expression(), tokens.textSince(start), null));
        return keys.size() - 1;
    }
}
