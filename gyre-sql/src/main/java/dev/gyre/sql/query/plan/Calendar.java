package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Months;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Spellings;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.expr.Zones;
import dev.gyre.sql.query.syntax.Literals;
import dev.gyre.sql.query.syntax.Parser;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Times;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Functions of dates, timestamps and intervals, in integer arithmetic that the server can do. The time zone is UTC. */
record Calendar(Invocation call) {
    private static final Map<String, Long> SECONDS =
            Map.of("WEEK", 604_800L, "DAY", 86_400L, "HOUR", 3_600L, "MINUTE", 60L, "SECOND", 1L);
    private static final Map<String, Long> MONTHS = Map.of("MONTH", 1L, "QUARTER", 3L, "YEAR", 12L, "DECADE", 120L);

    private static final Syntax WHOLE_MONTHS = Parser.expression("""
        12 * (YEAR(a) - YEAR(b)) + MONTH(a) - MONTH(b) + CASE
            WHEN a > b AND a - DATE_TRUNC('month', a) < b - DATE_TRUNC('month', b) THEN -1
            WHEN a < b AND a - DATE_TRUNC('month', a) > b - DATE_TRUNC('month', b) THEN 1 ELSE 0 END""");

    /** A date as a timestamp at its midnight; anything else as it is. */
    static Typed promote(Exprs exprs, Typed value, SqlType timestamp) {
        return value.type() == SqlType.DATE
                ? new Typed(exprs.call(Op.MULTIPLY, value.expr(), exprs.number(Times.DAY_SECONDS)), timestamp)
                : value;
    }

    /** {@code DATE_PART(field, time)}, which is what {@code EXTRACT} is. Its result is a decimal, as in PostgreSQL. */
    Typed extract() {
        String field = unit();
        if (call.argument(1).type() == SqlType.INTERVAL) {
            return ofInterval(field, call.argument(1));
        }
        Typed time = time(1);
        Typed clock = promote(exprs(), time, SqlType.TIMESTAMP);
        Expr days = days(time);
        Expr thursday = plus(monday(days), 3);
        Expr isoYear = periods(new Typed(thursday, SqlType.DATE), 12);
        Expr value = switch (field) {
            case "DECADE" -> periods(time, 120);
            case "YEAR" -> periods(time, 12);
            case "QUARTER" -> plus(cycle(periods(time, 3), 4), 1);
            case "MONTH" -> plus(cycle(periods(time, 1), 12), 1);
            case "DAY" -> plus(daysInto(days, periods(time, 1), 1), 1);
            case "DOY" -> plus(daysInto(days, periods(time, 12), 12), 1);
            case "DOW" -> cycle(plus(days, 4), 7);
            case "ISODOW" -> plus(cycle(plus(days, 3), 7), 1);
            case "ISOYEAR" -> isoYear;
            case "WEEK" -> plus(exprs().call(Op.DIVIDE, daysInto(thursday, isoYear, 12), exprs().number(7)), 1);
            case "HOUR" -> cycle(whole(clock, 3_600), 24);
            case "MINUTE" -> cycle(whole(clock, 60), 60);
            case "SECOND" -> exprs().floorRemainder(clock.expr(), units(clock, 60));
            case "EPOCH" -> clock.expr();
            default ->
                throw unknown(
                        field,
                        "DECADE, YEAR, QUARTER, MONTH, WEEK, DAY, DOW, ISODOW, DOY, ISOYEAR, HOUR, MINUTE, SECOND or EPOCH");
        };
        return new Typed(
                value, SqlType.DECIMAL, field.equals("SECOND") || field.equals("EPOCH") ? clock.scale() : 0, null);
    }

    /** {@code EXTRACT(field FROM AGE(to, from))}: the whole years between two times, or the whole months beyond those. */
    Typed age() {
        String field = unit();
        if (!field.equals("YEAR") && !field.equals("MONTH")) {
            throw unknown(field, "YEAR or MONTH, or subtract the two");
        }
        Typed months = Binder.expand(WHOLE_MONTHS, List.of("a", "b"), call.with(time(1), time(2)));
        return new Typed(
                exprs().call(field.equals("YEAR") ? Op.DIVIDE : Op.REMAINDER, months.expr(), exprs().number(12)),
                SqlType.DECIMAL);
    }

    /** {@code TO_DATE(text, pattern)}. */
    Typed readDate() {
        if (!call.constantText(1, "its pattern").equalsIgnoreCase("YYYY-MM-DD")) {
            throw unknown("this pattern", "'YYYY-MM-DD'");
        }
        return new Casts(call, false).to(SqlType.DATE, OptionalInt.empty());
    }

    private Typed ofInterval(String field, Typed interval) {
        if (field.equals("EPOCH")) {
            return interval.as(SqlType.DECIMAL);
        }
        Typed span = call.decimals().round(interval, interval.scale());
        long within = switch (field) {
            case "DAY" -> 0;
            case "HOUR" -> Times.DAY_SECONDS;
            case "MINUTE" -> 3_600;
            case "SECOND" -> 60;
            default -> throw unknown(field + " of an interval", "DAY, HOUR, MINUTE, SECOND or EPOCH");
        };
        Expr rest = within == 0
                ? span.expr()
                : exprs().call(Op.REMAINDER, span.expr(), exprs().constant(units(span, within)));
        return field.equals("SECOND")
                ? span.with(rest).as(SqlType.DECIMAL)
                : new Typed(
                        exprs().call(
                                        Op.DIVIDE,
                                        rest,
                                        exprs().constant(units(span, Objects.requireNonNull(SECONDS.get(field))))),
                        SqlType.DECIMAL);
    }

    /** {@code DATE_TRUNC(unit, time)}. Of a date it is a timestamp with time zone, as in PostgreSQL. */
    Typed truncate() {
        String unit = unit();
        Typed time = time(1);
        SqlType type = time.type() == SqlType.TIMESTAMP ? SqlType.TIMESTAMP : SqlType.TIMESTAMPTZ;
        Long months = MONTHS.get(unit);
        Long seconds = SECONDS.get(unit);
        if (seconds != null && seconds < Times.DAY_SECONDS) {
            return new Typed(times(whole(promote(exprs(), time, type), seconds), seconds), type);
        }
        if (months == null && seconds == null) {
            throw unknown(unit, "DECADE, YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE or SECOND");
        }
        Expr day = months != null
                ? start(periods(time, months), months)
                : unit.equals("WEEK") ? monday(days(time)) : days(time);
        return promote(exprs(), new Typed(day, SqlType.DATE), type);
    }

    /** {@code TO_CHAR(time, pattern)}. */
    Typed format() {
        Typed time = time(0);
        String pattern = call.constantText(1, "its pattern");
        if (!Spellings.isFormat(pattern)) {
            throw unknown(
                    "pattern '" + Literals.shorten(pattern) + "'",
                    "YYYY, YY, Q, MM, Mon, Month, IYYY, IW, WW, DD, DDD, D, ID, Dy, Day, HH24, HH12, MI, SS, MS, US, AM or FM, and put other letters in double quotes");
        }
        Typed shown = Spellings.isMonthly(pattern) ? new Typed(start(periods(time, 1), 1), SqlType.DATE) : time;
        Typed clock = promote(exprs(), shown, SqlType.TIMESTAMP);
        Expr microseconds = exprs().floorDivide(times(clock.expr(), 1_000_000), exprs().constant(clock.constant()));
        return new Typed(exprs().builtin("format", List.of(microseconds, exprs().constant(pattern))), SqlType.TEXT);
    }

    /** {@code DATE_BIN(step, time, origin)}. */
    Typed bin() {
        Typed step = call.read(call.argument(0), SqlType.INTERVAL);
        if (step.type() != SqlType.INTERVAL
                || !call.sql("a > INTERVAL '0' SECOND", step).expr().isTrue()) {
            throw call.mismatch("DATE_BIN needs a constant interval above zero for its step");
        }
        List<Typed> times = timestamps(1, 2);
        Typed origin = times.getLast();
        Typed since = call.sql(
                "FLOOR(EXTRACT(EPOCH FROM b - c) / EXTRACT(EPOCH FROM a)) * a", step, times.getFirst(), origin);
        // With the constants last, GROUP BY can go by the step's number.
        return call.decimals().combine(Op.ADD, List.of(since.as(origin.type()), origin));
    }

    /** Two arguments as timestamps of one type. As in PostgreSQL, dates and quoted constants alone have a time zone. */
    List<Typed> timestamps(int first, int second) {
        SqlType type =
                Invocation.leadingType(call.arguments()) == SqlType.TIMESTAMP ? SqlType.TIMESTAMP : SqlType.TIMESTAMPTZ;
        return Stream.of(first, second)
                .map(index -> new Calendar(call.with(call.read(call.argument(index), type))).time(0))
                .map(time -> promote(exprs(), time, type).as(type))
                .toList();
    }

    /** {@code time AT TIME ZONE name}: from an instant to that zone's clock, or back. */
    Typed inZone() {
        Typed time = promote(exprs(), time(0), SqlType.TIMESTAMPTZ);
        String name = call.constantText(1, "its zone");
        String zone = Zones.named(name)
                .orElseThrow(() -> call.at()
                        .error(
                                ErrorCode.INVALID_VALUE,
                                "'" + Literals.shorten(name)
                                        + "' is not a time zone; name one as in 'Europe/Oslo' or 'UTC'"));
        boolean local = time.type() == SqlType.TIMESTAMP;
        Expr offset = zone.equals("UTC")
                ? exprs().number(0)
                : exprs().within(
                                exprs().builtin(
                                                local ? "from zone" : "to zone",
                                                List.of(whole(time, 1), exprs().constant(zone))),
                                Range.of(-Times.DAY_SECONDS, Times.DAY_SECONDS));
        return call.decimals()
                .combine(Op.ADD, List.of(time, new Typed(offset, time.type())))
                .as(local ? SqlType.TIMESTAMPTZ : SqlType.TIMESTAMP);
    }

    /** {@code MAKE_DATE(year, month, day)}, which is NULL if there is no such day. */
    Typed makeDate() {
        Expr monthOfYear = call.integer(1);
        Expr month = plus(exprs().call(Op.ADD, times(call.integer(0), 12), monthOfYear), -1);
        Expr date = plus(exprs().call(Op.ADD, start(month, 1), call.integer(2)), -1);
        Expr exists = exprs().tree(
                        Op.AND,
                        List.of(
                                exprs().call(Op.EQUAL, plus(cycle(month, 12), 1), monthOfYear),
                                exprs().call(Op.EQUAL, periods(new Typed(date, SqlType.DATE), 1), month)));
        return new Typed(exprs().call(Op.IF, exists, date, exprs().constant(null)), SqlType.DATE);
    }

    /** Adds or subtracts where an operand is a timestamp or an interval. */
    Typed add(Op op) {
        SqlType a = call.argument(0).type();
        SqlType b = call.argument(1).type();
        if (a == SqlType.NULL || b == SqlType.NULL) {
            return Typed.of(exprs(), Cell.NULL);
        }
        if (a != SqlType.INTERVAL && b != SqlType.INTERVAL && op == Op.SUBTRACT && !a.isNumber() && !b.isNumber()) {
            return call.decimals().combine(op, call.unify(call.arguments())).as(SqlType.INTERVAL);
        }
        int moved = b == SqlType.INTERVAL ? 0 : 1;
        if (call.argument(1 - moved).type() != SqlType.INTERVAL || (moved == 1 && op == Op.SUBTRACT)) {
            throw call.mismatch(a.phrase() + " " + call.name() + " " + b.phrase()
                    + " has no meaning; a timestamp moves by an INTERVAL");
        }
        Typed from = a == b ? call.argument(0) : promote(exprs(), time(moved), SqlType.TIMESTAMP);
        return call.decimals().combine(op, List.of(from, call.argument(1 - moved)));
    }

    /** Moves the one argument forwards by whole days or months, or backwards. A date stays a date. */
    Typed shift(Syntax.Interval interval, boolean forwards) {
        long amount = forwards ? interval.amount() : -interval.amount();
        Typed time = call.argument(0).type() == SqlType.INTERVAL && !interval.months() ? call.argument(0) : time(0);
        if (time.type() == SqlType.DATE) {
            return time.with(interval.months() ? Months.add(exprs(), time.expr(), amount) : plus(time.expr(), amount));
        }
        Expr days = interval.months()
                ? exprs().call(Op.SUBTRACT, Months.add(exprs(), days(time), amount), days(time))
                : exprs().number(amount);
        return call.decimals().combine(Op.ADD, List.of(time, new Typed(times(days, Times.DAY_SECONDS), time.type())));
    }

    /** Moves the first argument by the second, times so many months. */
    Typed shiftTimes(long months) {
        Typed time = promote(exprs(), time(0), SqlType.TIMESTAMP);
        Expr month = periods(time, 1);
        Expr target = exprs().call(Op.ADD, month, times(call.integer(1), months));
        Expr day = exprs().call(
                        Op.LEAST,
                        exprs().call(Op.ADD, start(target, 1), daysInto(days(time), month, 1)),
                        plus(start(plus(target, 1), 1), -1));
        return call.decimals()
                .combine(
                        Op.ADD,
                        List.of(
                                time,
                                new Typed(
                                        times(exprs().call(Op.SUBTRACT, day, days(time)), Times.DAY_SECONDS),
                                        time.type())));
    }

    /** The day of a date, or of a timestamp that has no divisor. */
    Expr days(Typed time) {
        return time.type() == SqlType.DATE ? time.expr() : whole(time, Times.DAY_SECONDS);
    }

    /** An argument that must be a date or a timestamp. It has no divisor. */
    Typed time(int index) {
        Typed given = call.argument(index);
        boolean timed = given.expr().payload() instanceof String text && text.contains(":");
        Typed time = call.read(given, timed ? SqlType.TIMESTAMPTZ : SqlType.DATE);
        if (time.type().isTimestamp()) {
            return call.decimals().round(time, time.scale());
        }
        if (time.type() != SqlType.DATE && time.type() != SqlType.NULL) {
            throw call.mismatch((call.name().matches("[-+]") ? "an INTERVAL moves" : call.name() + " needs")
                    + " a date or a timestamp, not " + time.type().phrase());
        }
        return time.as(SqlType.DATE);
    }

    private String unit() {
        return call.constantText(0, "its unit").toUpperCase(Locale.ROOT).replaceFirst("S$", "");
    }

    private GyreException unknown(String what, String known) {
        return call.at().unsupported(call.name() + " with " + Literals.shorten(what), "use " + known);
    }

    private Expr periods(Typed time, long months) {
        BigInteger day = time.type() == SqlType.DATE ? BigInteger.ONE : units(time, Times.DAY_SECONDS);
        return exprs().call(Op.PERIODS, time.expr(), exprs().number(months), exprs().constant(day));
    }

    private Expr start(Expr period, long months) {
        return exprs().call(Op.MONTH_START, times(period, months));
    }

    private Expr daysInto(Expr day, Expr period, long months) {
        return exprs().within(
                        exprs().call(Op.SUBTRACT, day, start(period, months)), Range.of(0, months == 1 ? 30 : 365));
    }

    /** The year 1970 began on a Thursday. */
    private Expr monday(Expr days) {
        return plus(times(exprs().floorDivide(plus(days, 3), exprs().number(7)), 7), -3);
    }

    /** How many spans of so many seconds have passed. */
    private Expr whole(Typed time, long seconds) {
        return exprs().floorDivide(time.expr(), exprs().constant(units(time, seconds)));
    }

    private static BigInteger units(Typed time, long seconds) {
        return time.constant().multiply(BigInteger.valueOf(seconds));
    }

    private Expr cycle(Expr count, long length) {
        return exprs().floorRemainder(count, BigInteger.valueOf(length));
    }

    private Expr plus(Expr value, long more) {
        return exprs().call(Op.ADD, value, exprs().number(more));
    }

    private Expr times(Expr value, long factor) {
        return exprs().call(Op.MULTIPLY, value, exprs().number(factor));
    }

    private Exprs exprs() {
        return call.exprs();
    }
}
