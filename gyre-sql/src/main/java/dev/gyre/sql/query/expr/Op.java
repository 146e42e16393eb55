package dev.gyre.sql.query.expr;

import dev.gyre.sql.table.SealedText;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The few operations to which all of Gyre's SQL comes down, and what each means on {@linkplain
 * Values clear values}. None can fail: a zero divisor gives NULL. Result files hold these names.
 */
public enum Op {
    INPUT(0),
    CONSTANT(0),
    /** A value that is the same for all rows, and that is not known when the query is planned. */
    PARAMETER(0),
    /** Whether a code is in a set that is not known when the query is planned. */
    MEMBER(1),
    /**
     * The first operand, in a query that is being prepared: planning knows nothing of it, and the server must not. The
     * second is only there to be read.
     */
    SEALED(2),
    /** The operand, which is a model's score. The key holder is never given this to compute, and no scan takes it apart. */
    SCORE(1),
    /** The operand, which is a model's label or value: all of it that the key holder may be sent. */
    PREDICTION(1),
    ADD(2),
    SUBTRACT(2),
    MULTIPLY(2),
    /** The quotient, truncated towards zero. */
    DIVIDE(2),
    /** What {@link #DIVIDE} leaves, with the dividend's sign. */
    REMAINDER(2),
    ABS(1),
    LEAST(2),
    GREATEST(2),
    EQUAL(2),
    LESS(2),
    NOT(1),
    AND(2),
    OR(2),
    IS_NULL(1),
    /** The second operand if the first is true, and the third if it is false or NULL. */
    IF(3),
    COALESCE(2),
    /** The exact quotient, as a {@link Fraction}. Only the key holder computes this and the next two. */
    FRACTION(2),
    NUMERATOR(1),
    DENOMINATOR(1),
    /** The text at a place in a constant list; see {@link Labels}. */
    LABEL(2),
    /** The text that a row's key opens: the key, and the {@link SealedText}. */
    UNSEAL(2),
    /** A {@link Builtin}: its name, and three arguments, of which it ignores any that it does not take. */
    CALL(4),
    /** The whole periods since the year 0 began: a time, the months in a period, and the time's units in a day. */
    PERIODS(3),
    /** The day on which a month begins, given the months since the year 0 began. */
    MONTH_START(1);

    private final int arity;

    Op(int arity) {
        this.arity = arity;
    }

    public int arity() {
        return arity;
    }

    /** Whether any NULL operand makes the result NULL. */
    public boolean isStrict() {
        return switch (this) {
            case INPUT, CONSTANT, PARAMETER, SEALED, AND, OR, IS_NULL, IF, COALESCE -> false;
            default -> true;
        };
    }

    public boolean divides() {
        return this == DIVIDE || this == REMAINDER || this == FRACTION;
    }

    @Nullable
    Object apply(List<@Nullable Object> operands) {
        Object a = operands.getFirst();
        Object b = operands.get(Math.min(1, arity - 1));
        return switch (this) {
            case AND -> connect(a, b, Values.FALSE);
            case OR -> connect(a, b, Values.TRUE);
            case IS_NULL -> Values.of(a == null);
            case IF -> Values.isTrue(a) ? b : operands.get(2);
            case COALESCE -> a != null ? a : b;
            case CALL ->
                operands.stream().anyMatch(Objects::isNull)
                        ? null
                        : Builtins.named(Values.text(a)).apply(operands.subList(1, arity));
            case PERIODS ->
                a == null ? null : Months.periods(Values.number(a), Values.number(b), Values.number(operands.get(2)));
            default -> a == null || b == null || (divides() && b.equals(BigInteger.ZERO)) ? null : applyStrict(a, b);
        };
    }

    /** Three-valued logic: one decisive operand settles it, even beside a NULL. */
    private static @Nullable Object connect(@Nullable Object a, @Nullable Object b, Object decisive) {
        if (Objects.equals(a, decisive) || Objects.equals(b, decisive)) {
            return decisive;
        }
        return a == null ? null : b;
    }

    private Object applyStrict(Object a, Object b) {
        return switch (this) {
            case LEAST -> Values.compare(a, b) <= 0 ? a : b;
            case GREATEST -> Values.compare(a, b) >= 0 ? a : b;
            case EQUAL -> Values.of(a.equals(b));
            case LESS -> Values.of(Values.compare(a, b) < 0);
            case NOT -> Values.of(!Values.isTrue(a));
            case FRACTION -> Fraction.of(Values.number(a), Values.number(b));
            case NUMERATOR -> Values.fraction(a).numerator();
            case DENOMINATOR -> Values.fraction(a).denominator();
            case LABEL -> Labels.at(Values.number(a), Values.text(b));
            case UNSEAL -> SealedText.open(Values.text(b), Values.number(a));
            default -> arithmetic(Values.number(a), Values.number(b));
        };
    }

    /** The result on two numbers; one of a single operand ignores the second. */
    public BigInteger arithmetic(BigInteger a, BigInteger b) {
        return switch (this) {
            case ADD -> a.add(b);
            case SUBTRACT -> a.subtract(b);
            case MULTIPLY -> a.multiply(b);
            case DIVIDE -> a.divide(b);
            case REMAINDER -> a.remainder(b);
            case SCORE, PREDICTION -> a;
            case ABS -> a.abs();
            case LEAST -> a.min(b);
            case GREATEST -> a.max(b);
            case MONTH_START -> Months.firstDay(a);
            default -> throw new IllegalStateException(this + " is not arithmetic");
        };
    }
}
