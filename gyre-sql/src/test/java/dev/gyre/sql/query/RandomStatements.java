package dev.gyre.sql.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Random joins, subqueries, set operations and windows, in SQL that means the same to H2. Every table has
 * the integer columns k, a and b and the text column s, and every query gives integers.
 */
final class RandomStatements {
    static final List<String> TABLES = List.of("x", "y", "z");

    private final Random random;
    private int aliases;

    RandomStatements(Random random) {
        this.random = random;
    }

    /** A table's rows as CSV. In one of a few rows k is unique, so that the server can join it. */
    String table(int rows) {
        return IntStream.range(0, rows)
                .mapToObj(row -> String.join(
                        ",",
                        rows < 4 ? String.valueOf(row) : pick("0", "1", "1", "2", ""),
                        pick("0", "1", "2", "3", "3", ""),
                        pick("-2", "0", "1", "3"),
                        pick("p", "q", "q", "")))
                .collect(Collectors.joining("\n", "k,a,b,s\n", "\n"));
    }

    /** A query of two columns, u and v. */
    String query(int depth) {
        List<String> seen = new ArrayList<>();
        int form = random.nextInt(depth == 0 ? 4 : 6);
        if (form >= 4) {
            return "(" + query(depth - 1) + ") " + pick("UNION", "UNION ALL", "INTERSECT", "EXCEPT") + " ("
                    + query(depth - 1) + ")";
        }
        String rows = " FROM " + from(seen, depth) + " WHERE " + condition(seen, depth);
        String key = column(seen);
        return switch (form) {
            case 0 ->
                "SELECT " + pick("", "DISTINCT ") + number(seen, depth) + " AS u, " + number(seen, 0) + " AS v" + rows;
            case 1 ->
                "SELECT " + key + " AS u, " + aggregate(seen) + " AS v" + rows + " GROUP BY " + key
                        + pick("", " HAVING COUNT(*) > 1");
            case 2 -> "SELECT " + aggregate(seen) + " AS u, " + aggregate(seen) + " AS v" + rows;
            default -> "SELECT " + key + " AS u, " + window(seen, key) + " AS v" + rows;
        };
    }

    private String window(List<String> seen, String key) {
        String over = " OVER (" + pick("", "PARTITION BY " + column(seen)) + " ORDER BY " + key
                + pick(" NULLS FIRST", " DESC NULLS LAST");
        return switch (random.nextInt(3)) {
            case 0 -> pick("RANK()", "DENSE_RANK()") + over + ")";
            case 1 -> aggregate(seen) + over + ")";
            default ->
                pick("SUM(", "MAX(", "COUNT(") + column(seen) + ")" + over + pick(" GROUPS", " RANGE") + " BETWEEN "
                        + pick("UNBOUNDED PRECEDING", "1 PRECEDING", "CURRENT ROW") + " AND "
                        + pick("CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING") + ")";
        };
    }

    private String from(List<String> seen, int depth) {
        StringBuilder from = new StringBuilder(source(seen, depth));
        for (int joins = random.nextInt(3); joins > 0; joins--) {
            String before = column(seen);
            from.append(pick(" JOIN ", " JOIN ", " LEFT JOIN ")).append(source(seen, depth));
            from.append(" ON ")
                    .append(before)
                    .append(pick(" = ", " = ", " = ", " < "))
                    .append(column(List.of(seen.getLast())));
            from.append(pick("", " AND " + condition(seen, 0)));
        }
        return from.toString();
    }

    private String source(List<String> seen, int depth) {
        String table = TABLES.get(random.nextInt(TABLES.size()));
        if (depth > 0 && random.nextInt(4) == 0) {
            table = pick(
                    "(SELECT u AS k, v AS a, 1 AS b, 'q' AS s FROM (" + query(depth - 1) + ") d)",
                    "(SELECT k, a + b AS a, b, s FROM " + table + " WHERE b > 0)");
        }
        seen.add("t" + aliases++);
        return table + " " + seen.getLast();
    }

    private String condition(List<String> seen, int depth) {
        String test = pick(" = ", " < ", " >= ", " <> ");
        return switch (random.nextInt(depth == 0 ? 5 : 9)) {
            case 0 -> column(seen) + test + random.nextInt(3);
            case 1 -> column(seen) + test + column(seen);
            case 2 -> alias(seen) + ".s" + pick(" = 'q'", " IS NULL", " = " + alias(seen) + ".s");
            case 3 -> "(" + condition(seen, depth) + pick(" AND ", " OR ") + condition(seen, 0) + ")";
            case 4 -> "1 = 1";
            case 5 -> pick("", "NOT ") + "EXISTS " + subquery(seen, depth, _ -> "1");
            case 6 -> column(seen) + pick(" IN ", " NOT IN ") + subquery(seen, depth, this::column);
            case 7 -> "NOT (" + column(seen) + test + pick("ANY ", "ALL ") + subquery(seen, depth, this::column) + ")";
            default -> column(seen) + test + subquery(seen, depth, this::aggregate);
        };
    }

    private String subquery(List<String> outer, int depth, Function<List<String>, String> value) {
        List<String> inner = new ArrayList<>();
        String from = from(inner, 0);
        String link = pick("", column(inner) + " = " + column(outer) + " AND ");
        List<String> all = Stream.concat(outer.stream(), inner.stream()).toList();
        return "(SELECT " + value.apply(inner) + " FROM " + from + " WHERE " + link
                + condition(random.nextBoolean() ? all : inner, depth - 1) + ")";
    }

    private String aggregate(List<String> seen) {
        return pick(
                        "COUNT(*)",
                        pick("SUM(", "SUM(", "MIN(", "MAX(", "COUNT(", "COUNT(DISTINCT ") + number(seen, 0) + ")")
                + pick("", "", " FILTER (WHERE " + condition(seen, 0) + ")");
    }

    private String number(List<String> seen, int depth) {
        return switch (random.nextInt(depth == 0 ? 4 : 5)) {
            case 0, 1 -> column(seen);
            case 2 -> column(seen) + pick(" + ", " * ", " - ") + column(seen);
            case 3 -> "CASE WHEN " + condition(seen, 0) + " THEN " + column(seen) + " ELSE 1 END";
            default -> subquery(seen, depth, this::aggregate);
        };
    }

    private String column(List<String> seen) {
        return alias(seen) + pick(".k", ".k", ".a", ".b");
    }

    private String alias(List<String> seen) {
        return seen.get(random.nextInt(seen.size()));
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
