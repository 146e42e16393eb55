package dev.gyre.sql.query.expr;

import java.math.BigInteger;
import java.time.LocalDate;
import java.time.temporal.ChronoField;

/**
 * The calendar by integer arithmetic alone, so that it works on an encrypted date. Years
 * start in March, which puts the leap day last, and the calendar repeats in eras of 400 years.
 */
public final class Months {
    private static final long ERA_DAYS = 146_097;
    private static final long ERA_MONTHS = 4_800;

    /** From 1 March of the year 0 to 1 January 1970. */
    private static final long EPOCH = 719_468;

    private final Exprs exprs;

    private Months(Exprs exprs) {
        this.exprs = exprs;
    }

    /** The same day of the month so many months on, or that month's last day if it is shorter. */
    public static Expr add(Exprs exprs, Expr date, long months) {
        return new Months(exprs).add(date, months);
    }

    /** {@link Op#PERIODS} in the clear. */
    static BigInteger periods(BigInteger time, BigInteger months, BigInteger unitsInDay) {
        if (months.signum() <= 0 || unitsInDay.signum() <= 0) {
            throw Values.damaged("a period of no length");
        }
        BigInteger days = Values.floorDivide(time, unitsInDay);
        BigInteger era = BigInteger.valueOf(ERA_DAYS);
        long rest = LocalDate.ofEpochDay(days.mod(era).longValue()).getLong(ChronoField.PROLEPTIC_MONTH);
        return Values.floorDivide(
                Values.floorDivide(days, era)
                        .multiply(BigInteger.valueOf(ERA_MONTHS))
                        .add(BigInteger.valueOf(rest)),
                months);
    }

    /** {@link Op#MONTH_START} in the clear. */
    public static BigInteger firstDay(BigInteger month) {
        BigInteger era = BigInteger.valueOf(ERA_MONTHS);
        long rest = LocalDate.of(0, 1, 1).plusMonths(month.mod(era).longValue()).toEpochDay();
        return Values.floorDivide(month, era)
                .multiply(BigInteger.valueOf(ERA_DAYS))
                .add(BigInteger.valueOf(rest));
    }

    /** {@link Op#PERIODS} or {@link Op#MONTH_START} as sums, products and quotients, in a graph of their own. */
    public static Expr expand(Expr node) {
        Exprs exprs = new Exprs();
        Months calendar = new Months(exprs);
        Expr value = node.operand(0);
        if (node.op() == Op.PERIODS) {
            Parts parts = calendar.parts(exprs.floorDivide(value, node.operand(2)), 0);
            BigInteger first = periods(parts.origin().range().min(), BigInteger.ONE, BigInteger.ONE);
            return exprs.floorDivide(calendar.plus(parts.month(), exprs.constant(first)), node.operand(1));
        }
        BigInteger earliest = value.range().min().subtract(BigInteger.TWO);
        BigInteger march =
                earliest.subtract(earliest.mod(BigInteger.valueOf(ERA_MONTHS))).add(BigInteger.TWO);
        return calendar.plus(
                calendar.start(calendar.minus(value, exprs.constant(march)), 0), exprs.constant(firstDay(march)));
    }

    /** A date as whole months and days since an origin, which is the first day of an era. */
    private record Parts(Expr origin, Expr month, Expr dayOfMonth) {}

    private Parts parts(Expr date, long months) {
        // Count from an era early enough that nothing is negative, before or after the shift.
        BigInteger eraDays = BigInteger.valueOf(ERA_DAYS);
        BigInteger earliest = date.range().min().add(BigInteger.valueOf(EPOCH + Math.min(0, 31 * months)));
        Expr origin = exprs.constant(earliest.subtract(earliest.mod(eraDays)).subtract(BigInteger.valueOf(EPOCH)));
        Expr days = minus(date, origin);

        Expr dayOfEra = by(Op.REMAINDER, days, ERA_DAYS);
        Expr leapDays = plus(minus(over(dayOfEra, 1_460), over(dayOfEra, 36_524)), over(dayOfEra, ERA_DAYS - 1));
        Expr yearOfEra = upTo(399, over(upTo(ERA_DAYS, minus(dayOfEra, leapDays)), 365));
        Expr dayOfYear = upTo(365, minus(dayOfEra, yearStart(yearOfEra)));
        Expr monthOfYear = over(by(Op.ADD, times(dayOfYear, 5), 2), 153);
        Expr dayOfMonth = upTo(30, minus(dayOfYear, monthStart(monthOfYear)));

        Expr month = plus(plus(times(over(days, ERA_DAYS), ERA_MONTHS), times(yearOfEra, 12)), monthOfYear);
        return new Parts(origin, month, dayOfMonth);
    }

    private Expr add(Expr date, long months) {
        Parts parts = parts(date, months);
        Expr month = parts.month();
        Expr lastDay = by(Op.SUBTRACT, start(month, months + 1), 1);
        Expr result =
                plus(exprs.call(Op.LEAST, plus(start(month, months), parts.dayOfMonth()), lastDay), parts.origin());
        Range shift = Range.of(Math.min(28 * months, 31 * months) - 3, Math.max(28 * months, 31 * months) + 3);
        return exprs.within(result, date.range().corners(shift, BigInteger::add));
    }

    /** The first day of the month that comes so many after this one. */
    private Expr start(Expr month, long later) {
        Expr target = natural(by(Op.ADD, month, later));
        return plus(yearStart(over(target, 12)), monthStart(by(Op.REMAINDER, target, 12)));
    }

    private Expr yearStart(Expr year) {
        return natural(plus(minus(plus(times(year, 365), over(year, 4)), over(year, 100)), over(year, 400)));
    }

    /** From March on, five months take 153 days, long and short in turn. */
    private Expr monthStart(Expr monthOfYear) {
        return over(by(Op.ADD, times(monthOfYear, 153), 2), 5);
    }

    private Expr natural(Expr value) {
        return exprs.within(value, new Range(BigInteger.ZERO, value.range().max()));
    }

    private Expr upTo(long max, Expr value) {
        return exprs.within(value, Range.of(0, max));
    }

    private Expr plus(Expr a, Expr b) {
        return exprs.call(Op.ADD, a, b);
    }

    private Expr minus(Expr a, Expr b) {
        return exprs.call(Op.SUBTRACT, a, b);
    }

    private Expr times(Expr a, long b) {
        return by(Op.MULTIPLY, a, b);
    }

    private Expr over(Expr a, long b) {
        return by(Op.DIVIDE, a, b);
    }

    private Expr by(Op op, Expr a, long b) {
        return exprs.call(op, a, exprs.number(b));
    }
}
