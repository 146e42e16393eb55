package dev.gyre.sql.query;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Random queries on a {@link RandomTable}, each spelled for Gyre and for H2. The two differ only
 * where H2 must be told Gyre's rules: no overflow, NULL for a zero divisor, and exact quotients. H2
 * divides to 100 places, and is told to round to 60 wherever a difference beyond those could show.
 */
final class RandomSql {
    /** @param scale a decimal's places, or {@link #WHOLE} for anything else */
    record Sql(String gyre, String h2, int scale) {}

    /** @param scales for each column of the answer */
    record Statement(Sql sql, List<Integer> scales) {}

    static final int WHOLE = -1;

    private final Random random;

    /** Whether some columns stand inside functions that the server lacks, and WHERE has several terms. */
    private final boolean mixed;

    RandomSql(Random random) {
        this(random, false);
    }

    private RandomSql(Random random, boolean mixed) {
        this.random = random;
        this.mixed = mixed;
    }

    /** Queries that the planner must divide between the server and the key holder. */
    static RandomSql mixed(Random random) {
        return new RandomSql(random, true);
    }

    /** A query whose rows have one right order. */
    Statement statement(int depth) {
        List<Sql> items = new ArrayList<>();
        List<Sql> keys = new ArrayList<>();
        boolean aggregates = random.nextInt(3) > 0;
        if (aggregates) {
            Stream.generate(this::key).limit(random.nextInt(3)).forEach(keys::add);
            items.addAll(keys);
        }
        for (int i = 1 + random.nextInt(2); i > 0; i--) {
            items.add(settled(aggregates ? aggregate(depth) : any(depth)));
        }
        Sql sql = form("SELECT " + pick("", "", "", "DISTINCT ") + "%s FROM t", WHOLE, list(items));
        if (random.nextInt(4) > 0) {
            sql = form("%s WHERE %s", WHOLE, sql, condition(depth));
            for (int more = mixed ? random.nextInt(4) : 0; more > 0; more--) {
                sql = form(pick("%s AND %s", "%s AND %s IS NOT TRUE"), WHOLE, sql, condition(0));
            }
        }
        if (!keys.isEmpty()) {
            sql = form("%s GROUP BY %s", WHOLE, sql, list(keys));
        }
        if (aggregates && random.nextInt(4) == 0) {
            sql = form("%s HAVING %s" + comparison() + "%s", WHOLE, sql, settled(total(0)), literal());
        }
        String order = IntStream.rangeClosed(1, items.size())
                .mapToObj(i -> i + pick("", " DESC") + pick("", "", " NULLS FIRST", " NULLS LAST"))
                .collect(joining(", "));
        sql = form("%s ORDER BY " + order + pick("", "", "", " LIMIT 2", " LIMIT 3 OFFSET 1"), WHOLE, sql);
        return new Statement(sql, items.stream().map(Sql::scale).toList());
    }

    private boolean lacks() {
        return mixed && random.nextInt(3) == 0;
    }

    private Sql lackedText() {
        return plain(pick(
                "UPPER(s)",
                "LOWER(s)",
                "LEFT(s, 1)",
                "(s || 'x')",
                "(s || c)",
                "(e || s)",
                "REPLACE(s, 'O', 'o')",
                "CAST(k AS VARCHAR)",
                "COALESCE(UPPER(s), c)"));
    }

    private Sql lackedNumber() {
        String number = pick(
                "LENGTH(s)",
                "POSITION('s' IN s)",
                "ASCII(s)",
                "LENGTH(e || s)",
                "LENGTH(CAST(i AS VARCHAR))",
                "LENGTH(s) + k");
        return new Sql("(" + number + ")", "CAST(" + number + " AS NUMERIC(99))", WHOLE);
    }

    private Sql lackedTest() {
        return choose(
                () -> form("(%s " + pick("", "NOT ") + "LIKE '" + pick("%%s%%", "_%%", "O%%") + "')", WHOLE, text(0)),
                () -> form("(%s" + comparison() + "%s)", WHOLE, lackedText(), word()),
                () -> form("(%s" + comparison() + "%s)", WHOLE, word(), text(0)),
                () -> form("(%s" + comparison() + "%s)", WHOLE, lackedNumber(), plain(pick("1", "4", "k"))));
    }

    private Sql key() {
        if (lacks()) {
            return choose(this::lackedText, this::lackedNumber, this::lackedTest);
        }
        return choose(
                () -> plain(pick("k", "p", "s", "c")),
                () -> plain(pick("k", "q", "s", "c")),
                () -> choose(() -> form("x", 2), () -> plain("d")),
                () -> plain(pick(
                        "e",
                        "COALESCE(e, 'Oslo')",
                        "UPPER(s)",
                        "s LIKE '%slo'",
                        "EXTRACT(YEAR FROM d)",
                        "EXTRACT(MONTH FROM ts)")),
                () -> plain(pick(
                        "i % 3",
                        "COALESCE(s, 'Oslo')", "x > 1", "k * 10 + 1", "CASE WHEN p THEN 'a' WHEN q THEN 'b' END")));
    }

    private Sql aggregate(int depth) {
        return choose(
                () -> total(depth),
                () -> total(depth),
                () -> arithmetic(total(0), total(0)),
                this::statistic,
                () -> form(
                        pick("MIN", "MAX") + "(%s)", WHOLE, choose(() -> text(1), () -> date(0), () -> condition(0))),
                () -> plain(pick(
                        "COUNT(DISTINCT k)", "COUNT(DISTINCT c)", "SUM(DISTINCT k)", "COUNT(DISTINCT p)", "MAX(c)")));
    }

    /** H2 has variances in floating point alone, so it is given their definition. */
    private Sql statistic() {
        return choose(
                () -> form(pick("BOOL_AND", "BOOL_OR") + "(%s)", WHOLE, condition(0)),
                () -> form("MEDIAN(k)", 1),
                () -> percentile(pick("k", "i"), pick("", " DESC")),
                () -> new Sql(
                        "VAR_POP(i)",
                        "(" + wide(plain("COUNT(i) * SUM(i * i) - SUM(i) * SUM(i)"))
                                + " / NULLIF(COUNT(i) * COUNT(i), 0))",
                        6));
    }

    /** H2 rounds the place otherwise than PostgreSQL, so it is given that definition too. */
    private static Sql percentile(String column, String order) {
        return new Sql(
                "PERCENTILE_DISC(0.7) WITHIN GROUP (ORDER BY " + column + order + ")",
                "ARRAY_GET(ARRAY_AGG(%1$s ORDER BY %1$s%2$s NULLS LAST), GREATEST(1, CEIL(0.7 * COUNT(%1$s))))"
                        .formatted(column, order),
                WHOLE);
    }

    private Sql total(int depth) {
        Sql value = number(depth);
        if (mixed && random.nextInt(3) == 0) {
            return form(pick("SUM", "MAX") + "(%s) FILTER (WHERE %s)", value.scale(), value, condition(depth));
        }
        return choose(
                () -> plain("COUNT(*)"),
                () -> form("COUNT(%s)", WHOLE, any(depth)),
                () -> form("SUM(%s)", value.scale(), value),
                () -> form(pick("SUM(%s)", "COALESCE(SUM(%s), 0)"), value.scale(), value),
                () -> form(pick("MIN", "MAX") + "(%s)", value.scale(), value),
                () -> new Sql("AVG(" + value.gyre() + ")", "AVG(" + wide(value) + ")", Math.max(6, value.scale())));
    }

    private Sql any(int depth) {
        return choose(
                () -> number(depth),
                () -> number(depth),
                () -> condition(depth),
                () -> text(depth),
                () -> date(depth),
                () -> plain(pick(
                        "c",
                        "e",
                        "LOWER(e)",
                        "SUBSTRING(s FROM 2 FOR 3)",
                        "(c || s)",
                        "CAST(ts AS DATE)",
                        "CAST(DATE_TRUNC('month', d) AS DATE)")));
    }

    private Sql number(int depth) {
        if (depth == 0) {
            if (lacks() && random.nextBoolean()) {
                return lackedNumber();
            }
            return choose(
                    () -> plain(pick("i", "j", "k")),
                    () -> plain(pick("i", "j", "k")),
                    () -> form("x", 2),
                    () -> form("y", 1));
        }
        Sql a = number(depth - 1);
        Sql b = random.nextInt(3) == 0 ? literal() : number(random.nextInt(depth));
        int scale = Math.max(a.scale(), b.scale());
        int places = random.nextInt(3);
        return choose(
                () -> arithmetic(a, b),
                () -> arithmetic(a, b),
                () -> arithmetic(b, a),
                () -> form(pick("ABS(%s)", "(-%s)"), a.scale(), a),
                () -> form(pick("FLOOR", "CEIL") + "(%s)", 0, settled(a)),
                () -> form("ROUND(%s, " + places + ")", places, settled(a)),
                () -> form(
                        "CAST(EXTRACT("
                                + pick("YEAR FROM d", "MONTH FROM d", "DAY FROM d", "QUARTER FROM ts")
                                + ") AS DECIMAL(70, 0))",
                        0),
                () -> form("(" + pick("i - j - k", "-i * k + j", "j - i * 3 - -k", "2 - k * -j * i") + ")", WHOLE),
                () -> new Sql(
                        "(d - DATE '1970-06-01')", "CAST(DATEDIFF(DAY, DATE '1970-06-01', d) AS NUMERIC(99))", WHOLE),
                () -> form(pick("LEAST", "GREATEST", "COALESCE") + "(%s, %s)", scale, a, b),
                () -> new Sql(
                        "NULLIF(" + a.gyre() + ", " + b.gyre() + ")",
                        "CASE WHEN " + settled(a).h2() + " = " + settled(b).h2() + " THEN NULL ELSE " + a.h2() + " END",
                        scale == WHOLE ? WHOLE : Math.max(0, a.scale())),
                () -> form("CASE WHEN %s THEN %s ELSE %s END", scale, condition(depth - 1), a, b),
                () -> form("CASE k WHEN 0 THEN %s WHEN 1 THEN %s END", scale, a, b),
                () -> new Sql(
                        "CAST(" + a.gyre() + " AS INTEGER)",
                        "CAST(" + settled(a).h2() + " AS NUMERIC(99))",
                        WHOLE),
                () -> form("CAST(%s AS DECIMAL(70, " + places + "))", places, settled(a)));
    }

    private Sql arithmetic(Sql a, Sql b) {
        int scale = Math.max(a.scale(), b.scale());
        String divisor = "CASE WHEN " + settled(b).h2() + " <> 0 THEN " + b.h2() + " END";
        String quotient = wide(a) + " / " + divisor;
        String gyre = "(" + a.gyre() + " / " + b.gyre() + ")";
        return choose(
                () -> form("(%s " + pick("+", "-") + " %s)", scale, a, b),
                () -> form("(%s " + pick("+", "-") + " %s)", scale, a, b),
                () -> form("(%s * %s)", scale == WHOLE ? WHOLE : Math.max(0, a.scale()) + Math.max(0, b.scale()), a, b),
                () -> scale == WHOLE
                        ? new Sql(gyre, "CAST(TRUNC(" + quotient + ") AS NUMERIC(99))", WHOLE)
                        : new Sql(gyre, "(" + quotient + ")", Math.max(6, scale)),
                () -> new Sql(
                        "(" + a.gyre() + " % " + b.gyre() + ")",
                        "(" + a.h2() + " - " + b.h2() + " * CAST(TRUNC(CAST(" + quotient
                                + " AS NUMERIC(200, 60))) AS NUMERIC(99)))",
                        scale));
    }

    private static String wide(Sql value) {
        return "CAST(" + value.h2() + " AS NUMERIC(200, 100))";
    }

    /** Only a quotient has six places or more. */
    private static Sql settled(Sql value) {
        return value.scale() < 6
                ? value
                : new Sql(value.gyre(), "CAST(" + value.h2() + " AS NUMERIC(200, 60))", value.scale());
    }

    private Sql literal() {
        int scale = random.nextInt(3) == 0 ? 1 + random.nextInt(3) : WHOLE;
        int digits = random.nextBoolean() ? random.nextInt(-2, 5) : random.nextInt(-100, 400);
        return form("(" + BigDecimal.valueOf(digits, Math.max(0, scale)).toPlainString() + ")", scale);
    }

    private Sql condition(int depth) {
        int below = Math.max(0, depth - 1);
        Supplier<Sql> test = () -> choose(
                () -> plain(pick("p", "q")),
                () -> plain("("
                        + pick(
                                "e" + comparison() + "'Oslo'",
                                "e LIKE '%s%'",
                                "s LIKE '_slo'",
                                "s" + comparison() + "c",
                                "k IS DISTINCT FROM i",
                                "ts" + comparison() + "d",
                                "ts - INTERVAL '5' HOUR < TIMESTAMP '1970-03-01 10:00:00'")
                        + ")"),
                () -> form("(%s" + comparison() + "%s)", WHOLE, settled(number(below)), literal()),
                () -> form("(%s" + comparison() + "%s)", WHOLE, settled(number(below)), settled(number(0))),
                () -> form(
                        "(%s " + pick("", "NOT ") + "BETWEEN %s AND %s)",
                        WHOLE,
                        settled(number(below)),
                        literal(),
                        literal()),
                () -> form(
                        "(%s " + pick("", "NOT ") + "IN (0, %s, " + pick("1", "2", "NULL") + "))",
                        WHOLE,
                        settled(number(below)),
                        literal()),
                () -> form(
                        "(%s IS " + pick("", "NOT ") + "NULL)",
                        WHOLE,
                        choose(() -> settled(number(below)), () -> text(below))),
                () -> form("(%s" + pick(" = ", " <> ") + "%s)", WHOLE, text(below), word()),
                () -> form("(" + pick("s", "c") + pick("", " NOT") + " IN (%s, %s))", WHOLE, word(), word()),
                () -> form(
                        "(%s" + comparison() + "DATE '" + LocalDate.ofEpochDay(random.nextInt(-100, 700)) + "')",
                        WHOLE,
                        date(below)));
        if (depth == 0) {
            return lacks() ? lackedTest() : test.get();
        }
        return choose(
                test,
                () -> form(
                        "(%s" + connective() + "%s" + connective() + "%s)",
                        WHOLE,
                        bare(test.get()),
                        bare(test.get()),
                        bare(test.get())),
                () -> form("(%s AND %s)", WHOLE, condition(below), condition(below)),
                () -> form(
                        "(%s " + pick("AND", "OR", "OR", "=", "<") + " %s)", WHOLE, condition(below), condition(below)),
                () -> form(
                        pick("(NOT %s)", "(NOT %s)", "(%s IS TRUE)", "(%s IS NOT FALSE)", "COALESCE(%s, p)"),
                        WHOLE,
                        condition(below)));
    }

    private String connective() {
        return pick(" AND ", " OR ") + pick("", "", "NOT ");
    }

    /** A test without its outer parentheses, so that precedence decides. */
    private static Sql bare(Sql test) {
        return new Sql(test.gyre().replaceAll("^\\((.*)\\)$", "$1"), test.h2().replaceAll("^\\((.*)\\)$", "$1"), WHOLE);
    }

    private Sql text(int depth) {
        return depth == 0
                ? lacks() ? lackedText() : plain("s")
                : choose(
                        () -> plain("s"),
                        () -> form(pick("COALESCE", "NULLIF") + "(%s, %s)", WHOLE, text(depth - 1), word()),
                        () -> form(
                                "CASE WHEN %s THEN %s ELSE %s END",
                                WHOLE, condition(depth - 1), word(), text(depth - 1)));
    }

    private Sql word() {
        String word = random.nextInt(6) == 0 ? "Rome" : RandomTable.WORDS.get(random.nextInt(RandomTable.WORDS.size()));
        return plain("'" + word.replace("'", "''") + "'");
    }

    private Sql date(int depth) {
        String unit = random.nextInt(8) == 0 ? pick("MONTH", "YEAR") : "DAY";
        return plain(
                depth == 0 ? "d" : "(d " + pick("+", "-") + " INTERVAL '" + random.nextInt(400) + "' " + unit + ")");
    }

    private String comparison() {
        return pick(" = ", " <> ", " < ", " <= ", " > ", " >= ");
    }

    private static Sql plain(String text) {
        return new Sql(text, text, WHOLE);
    }

    private static Sql form(String pattern, int scale, Sql... parts) {
        return new Sql(
                pattern.formatted(Arrays.stream(parts).map(Sql::gyre).toArray()),
                pattern.formatted(Arrays.stream(parts).map(Sql::h2).toArray()),
                scale);
    }

    private static Sql list(List<Sql> items) {
        return items.stream().reduce((a, b) -> form("%s, %s", WHOLE, a, b)).orElseThrow();
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @SafeVarargs
    private Sql choose(Supplier<Sql>... choices) {
        return choices[random.nextInt(choices.length)].get();
    }
}
