package dev.gyre.sql.query.bootstrap;

import dev.gyre.EncBool;
import dev.gyre.EncInt;
import dev.gyre.EncValue;
import dev.gyre.IntType;
import dev.gyre.Tracer;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Months;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.ScannedValues;
import dev.gyre.sql.table.ColumnType;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Expressions as encrypted operations on one row.
 *
 * <p>An expression has a value, in the narrowest type that holds its range, and a boolean that says
 * it is present. Where it is NULL, or the row fails the filter that narrowed its range, the value
 * is arbitrary, and whoever uses it must mask it. For what cannot be NULL the boolean is a constant,
 * which the compiler folds away.
 */
final class RowLowering {
    private enum Aspect {
        NUMBER,
        FLAG,
        PRESENT,
        TRUE,
        FALSE
    }

    private record Question(Expr expr, Aspect aspect) {}

    private final Tracer p;
    private final IntFunction<ColumnType> types;
    private final Map<Question, EncValue> answers = new HashMap<>();
    private final Map<RowInput, EncValue> feeds = new LinkedHashMap<>();
    private final Map<Expr, ScannedValues> scanned = new HashMap<>();

    /** @param types those of the encrypted columns, by their ids */
    RowLowering(Tracer p, IntFunction<ColumnType> types) {
        this.p = p;
        this.types = types;
    }

    private static IntType type(Range range) {
        return Partial.type(range);
    }

    /** Takes these scans' values as inputs, and does not compute them. */
    RowLowering given(List<ScannedValues> scans) {
        scans.forEach(scan -> scanned.put(scan.value(), scan));
        return this;
    }

    /** The inputs that have been used so far. */
    List<RowInput> feeds() {
        return List.copyOf(feeds.keySet());
    }

    /** The value of a number, a date or a boolean. */
    EncInt number(Expr e) {
        return (EncInt) answer(e, Aspect.NUMBER, () -> computeNumber(e));
    }

    /** The value of an expression whose range is within 0 and 1. */
    EncBool flag(Expr e) {
        return (EncBool) answer(e, Aspect.FLAG, () -> computeFlag(e));
    }

    /** Whether it is not NULL. */
    EncBool present(Expr e) {
        return (EncBool) answer(e, Aspect.PRESENT, () -> computePresent(e));
    }

    /** Whether a condition is true, or false; it is neither where it is NULL. */
    EncBool is(Expr e, boolean truth) {
        return (EncBool) answer(e, truth ? Aspect.TRUE : Aspect.FALSE, () -> computeIs(e, truth));
    }

    /** Whether the value is sure to be 0 under a NULL, so that a sum needs no mask for it. */
    static boolean zeroUnderNull(Expr e) {
        return !e.range().isPoint() && (e.op() == Op.INPUT || !e.secret());
    }

    /** The code of a text value. */
    EncInt code(Expr e, TextDomain domain) {
        IntType type = type(Range.of(0, domain.size() - 1L));
        return switch (e.op()) {
            case INPUT -> stored(e).cast(type).add(domain.offset(e.input()));
            case IF, COALESCE ->
                takesFirst(e).select(code(first(e), domain), code(e.operands().getLast(), domain));
            default -> p.constant(type, e.payload() instanceof String literal ? domain.code(literal) : 0);
        };
    }

    private EncValue answer(Expr e, Aspect aspect, Supplier<EncValue> compute) {
        Question question = new Question(e, aspect);
        EncValue answer = answers.get(question);
        if (answer == null) {
            answer = compute.get();
            answers.put(question, answer);
        }
        return answer;
    }

    private EncInt computeNumber(Expr e) {
        IntType type = type(e.range());
        if (e.range().isPoint()) {
            return p.constant(type, e.range().min());
        }
        if (!e.secret()) {
            return e.range().isBoolean() ? flag(e).cast(type) : (EncInt) feed(new RowInput.Computed(e, type));
        }
        ScannedValues scan = scanned.get(e);
        if (scan != null) {
            return ((EncInt) feed(new RowInput.Scanned(scan)))
                    .cast(type)
                    .add(p.constant(type, type.wrap(scan.offset())));
        }
        IntType work = type(e.workRange());
        EncInt result = switch (e.op()) {
            case INPUT -> isBooleanColumn(e) ? flag(e).cast(type) : stored(e);
            case PARAMETER -> (EncInt) feed(new RowInput.Hidden(e.firstBit(), type));
            case SCORE, PREDICTION -> number(e.operand(0));
            case ADD -> operand(e, 0, work).add(operand(e, 1, work));
            case SUBTRACT -> operand(e, 0, work).subtract(operand(e, 1, work));
            case MULTIPLY -> operand(e, 0, work).multiply(operand(e, 1, work));
            case DIVIDE -> operand(e, 0, work).divide(operand(e, 1, work));
            case REMAINDER -> operand(e, 0, work).remainder(operand(e, 1, work));
            case ABS -> operand(e, 0, work).abs();
            case LEAST -> operand(e, 0, work).min(operand(e, 1, work));
            case GREATEST -> operand(e, 0, work).max(operand(e, 1, work));
            case IF, COALESCE -> choose(e, work);
            case PERIODS, MONTH_START -> number(Months.expand(e));
            case CONSTANT, MEMBER, EQUAL, LESS, NOT, AND, OR, IS_NULL -> flag(e).cast(type);
            default -> throw new IllegalStateException(e.op() + " is not computed by bootstraps");
        };
        return result.cast(type);
    }

    private EncInt operand(Expr e, int index, IntType type) {
        return number(e.operand(index)).cast(type);
    }

    private EncInt choose(Expr e, IntType type) {
        Expr first = first(e);
        Expr second = e.operands().getLast();
        if (first.isNull() || second.isNull()) {
            return number(first.isNull() ? second : first);
        }
        if (e.op() == Op.COALESCE && zeroUnderNull(first) && BigInteger.ZERO.equals(second.payload())) {
            return number(first);
        }
        return takesFirst(e).select(number(first).cast(type), number(second).cast(type));
    }

    /** The first of the two results of an {@code IF} or a {@code COALESCE}. */
    private static Expr first(Expr choice) {
        return choice.operand(choice.operands().size() - 2);
    }

    private EncBool takesFirst(Expr choice) {
        return choice.op() == Op.IF ? is(choice.operand(0), true) : present(choice.operand(0));
    }

    private EncBool computeFlag(Expr e) {
        if (e.range().isPoint()) {
            return p.constant(e.range().min().signum() != 0);
        }
        if (!e.secret()) {
            return (EncBool) feed(new RowInput.Computed(e, IntType.BOOLEAN));
        }
        return switch (e.op()) {
            case INPUT ->
                isBooleanColumn(e)
                        ? (EncBool) feed(new RowInput.Stored(e.input(), false))
                        : number(e).ne(0);
            case EQUAL, LESS -> compare(e);
            case MEMBER -> member(number(e.operand(0)), e.operand(0).range().bits(), e.firstBit());
            case NOT -> flag(e.operand(0)).not();
            case AND, OR -> is(e, true);
            case IS_NULL -> present(e.operand(0)).not();
            case IF, COALESCE ->
                takesFirst(e).select(flag(first(e)), flag(e.operands().getLast()));
            default -> number(e).ne(0);
        };
    }

    /** The hidden bit that a code picks, by a tree of choices. */
    private EncBool member(EncInt code, int bits, int firstBit) {
        List<EncBool> level = IntStream.range(0, 1 << bits)
                .mapToObj(i -> (EncBool) feed(new RowInput.Hidden(firstBit + i, IntType.BOOLEAN)))
                .toList();
        for (int bit = 0; bit < bits; bit++) {
            EncBool set = code.and(1L << bit).ne(0);
            List<EncBool> below = level;
            level = IntStream.range(0, below.size() / 2)
                    .mapToObj(i -> set.select(below.get(2 * i + 1), below.get(2 * i)))
                    .toList();
        }
        return level.getFirst();
    }

    private EncBool compare(Expr e) {
        if (e.operand(1).payload() instanceof String literal) {
            int column = e.operand(0).input();
            EncInt code = (EncInt) feed(new RowInput.Word(column, literal, false));
            return stored(e.operand(0)).eq(code).and((EncBool) feed(new RowInput.Word(column, literal, true)));
        }
        IntType work = type(e.workRange());
        return e.op() == Op.EQUAL
                ? operand(e, 0, work).eq(operand(e, 1, work))
                : operand(e, 0, work).lt(operand(e, 1, work));
    }

    private EncBool computePresent(Expr e) {
        if (!e.nullable() || e.isNull()) {
            return p.constant(!e.isNull());
        }
        if (!e.secret()) {
            return (EncBool) feed(new RowInput.Known(e));
        }
        return switch (e.op()) {
            case INPUT -> (EncBool) feed(new RowInput.Stored(e.input(), true));
            case AND, OR -> is(e, true).or(is(e, false));
            case IF -> takesFirst(e).select(present(e.operand(1)), present(e.operand(2)));
            case COALESCE -> present(e.operand(0)).or(present(e.operand(1)));
            default -> {
                EncBool all = e.operands().stream()
                        .map(this::present)
                        .reduce(EncBool::and)
                        .orElseThrow();
                boolean zeroDivisor = e.op().divides() && e.operand(1).range().contains(BigInteger.ZERO);
                yield zeroDivisor ? all.and(number(e.operand(1)).ne(0)) : all;
            }
        };
    }

    private EncBool computeIs(Expr e, boolean truth) {
        if (!truth && !e.nullable()) {
            return is(e, true).not();
        }
        if (e.secret() && e.op() == Op.NOT) {
            return is(e.operand(0), !truth);
        }
        if (e.secret() && (e.op() == Op.AND || e.op() == Op.OR)) {
            EncBool left = is(e.operand(0), truth);
            EncBool right = is(e.operand(1), truth);
            return (e.op() == Op.AND) == truth ? left.and(right) : left.or(right);
        }
        return truth && zeroUnderNull(e) ? flag(e) : present(e).and(truth ? flag(e) : flag(e).not());
    }

    private boolean isBooleanColumn(Expr input) {
        return types.apply(input.input()) instanceof ColumnType.Bool;
    }

    private EncInt stored(Expr input) {
        return (EncInt) feed(new RowInput.Stored(input.input(), false));
    }

    private EncValue feed(RowInput feed) {
        String name = feed.name();
        return feeds.computeIfAbsent(feed, _ -> switch (feed) {
            case RowInput.Stored(int column, boolean presence) ->
                presence || types.apply(column) instanceof ColumnType.Bool
                        ? p.boolInput(name)
                        : p.input(name, storedType(column));
            case RowInput.Computed computed ->
                computed.type().isBoolean() ? p.boolInput(name) : p.input(name, computed.type());
            case RowInput.Scanned(ScannedValues scan) -> p.input(name, scan.type());
            case RowInput.Known _ -> p.boolInput(name);
            case RowInput.Hidden(int _, IntType type) -> type.isBoolean() ? p.singleBool(name) : p.single(name, type);
            case RowInput.Word word -> word.presence() ? p.singleBool(name) : p.single(name, storedType(word.column()));
        });
    }

    private IntType storedType(int column) {
        return types.apply(column).width().intType();
    }
}
