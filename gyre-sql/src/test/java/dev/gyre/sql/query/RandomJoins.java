package dev.gyre.sql.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Random aggregates over joins on clear keys, in SQL that means the same to H2. A row of {@code people} has a bill and a shop, a bill has a shop,
 * a shop has a zone, and a bill has any number of notes. Keys may be NULL or match nothing. The table {@code nothing} has no rows.
 */
final class RandomJoins {
    static final List<String> KEYS = List.of("bill", "shop", "zone");
    private static final int BILLS = 12;

    private final Random random;
    private final List<String> numbers = new ArrayList<>(), texts = new ArrayList<>(), keys = new ArrayList<>();

    RandomJoins(Random random) {
        this.random = random;
    }

    /** Every table has the encrypted number n and the encrypted text s. */
    String table(String name, int rows) {
        IntFunction<String> ownKeys = row -> switch (name) {
            case "people" -> key(BILLS + 1) + "," + key(4) + ",";
            case "bills" -> row + "," + key(3) + ",";
            case "shops" -> "," + row + "," + key(2);
            case "zones" -> ",," + row;
            default -> key(BILLS) + ",,";
        };
        return IntStream.range(0, rows)
                .mapToObj(row -> ownKeys.apply(row) + "," + pick("-2", "0", "1", "3", "3", "") + ","
                        + pick("p", "q", "q", "qr", "") + "\n")
                .collect(Collectors.joining("", "bill,shop,zone,n,s\n", ""));
    }

    private String key(int values) {
        return random.nextInt(10) == 0 ? "" : String.valueOf(random.nextInt(values));
    }

    /** A query of four columns, in their order. */
    String query() {
        List.of(numbers, texts, keys).forEach(List::clear);
        StringBuilder from = new StringBuilder(" FROM people a");
        seen("a", "bill", "shop");
        boolean bills = random.nextBoolean();
        if (bills) {
            from.append(join("bills", "b", "a.bill", "bill"));
        }
        if (!bills || random.nextBoolean()) {
            from.append(join("shops", "c", bills ? pick("a.shop", "b.shop") : "a.shop", "shop"));
            from.append(random.nextInt(3) == 0 ? join("zones", "d", "c.zone", "zone") : "");
        }
        from.append(random.nextInt(5) == 0 ? join(pick("notes", "notes", "nothing"), "e", "a.bill", "bill") : "");
        from.append(" WHERE ")
                .append(condition())
                .append(pick(
                        "", " AND " + condition(), " AND " + condition() + " AND " + condition(), " AND " + exists()));
        String u = key(), v = key(), summed = number();
        String rest = switch (random.nextInt(5)) {
            case 0 -> "1, 2, " + aggregate() + ", " + aggregate() + from;
            case 1 ->
                "u, v, SUM(x), COUNT(*) FROM (SELECT " + u + " AS u, " + v + " AS v, " + summed + " AS x" + from + ") q"
                        + pick("", " WHERE x > 0") + " GROUP BY u, v";
            default -> u + " AS u, " + v + " AS v, " + aggregate() + ", " + aggregate() + from + " GROUP BY u, v";
        };
        return "SELECT " + rest + " ORDER BY 1 NULLS FIRST, 2 NULLS FIRST";
    }

    private String join(String table, String alias, String own, String key) {
        seen(alias, key);
        return pick(" JOIN ", " JOIN ", " LEFT JOIN ") + table + " " + alias + " ON " + own + " = " + alias + "." + key
                + pick("", "", "", " AND " + alias + ".n > 0");
    }

    private void seen(String alias, String... clear) {
        numbers.add(alias + ".n");
        texts.add(alias + ".s");
        List.of(clear).forEach(key -> keys.add(alias + "." + key));
    }

    private String key() {
        return switch (random.nextInt(6)) {
            case 0, 1 -> pick(keys);
            case 2 -> pick(numbers) + pick("", "", " + 1", " * " + pick(numbers));
            case 3 -> "UPPER(" + pick(texts) + ")";
            default -> pick(texts);
        };
    }

    private String condition() {
        return switch (random.nextInt(7)) {
            case 0, 1 -> pick(numbers) + pick(" > 0", " < 1", " = 3", " IS NOT NULL");
            case 2 -> pick(numbers) + pick(" < ", " <> ") + pick(numbers);
            case 3, 4 ->
                pick(texts) + pick(" = 'q'", " <> 'p'", " IN ('p', 'qr', 'z')", " LIKE 'q%'", " > 'p'", " IS NULL");
            case 5 -> "(" + condition() + pick(" OR ", " OR ", " AND ") + condition() + ")";
            default -> "1 = 1";
        };
    }

    private String exists() {
        return pick("", "NOT ") + "EXISTS (SELECT 1 FROM " + pick("notes", "notes", "bills", "nothing")
                + " x WHERE x.bill = a.bill" + pick("", " AND x.n > a.n", " AND x.n = 3", " AND x.s = 'q'") + ")";
    }

    private String aggregate() {
        return switch (random.nextInt(8)) {
            case 0 -> "COUNT(*)";
            case 1 -> pick("MIN(", "MAX(", "COUNT(", "COUNT(DISTINCT ") + pick(pick(numbers), pick(texts)) + ")";
            case 2 -> "COUNT(*) FILTER (WHERE " + condition() + ")";
            default -> "SUM(" + number() + ")";
        };
    }

    private String number() {
        return pick(
                pick(numbers),
                pick(numbers) + pick(" * ", " - ") + pick(numbers),
                "CASE WHEN " + condition() + " THEN " + pick(numbers) + pick("", " ELSE 1") + " END");
    }

    private String pick(String... choices) {
        return pick(List.of(choices));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
