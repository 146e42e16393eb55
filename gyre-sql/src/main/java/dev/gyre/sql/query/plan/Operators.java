package dev.gyre.sql.query.plan;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The bodies of those rows of {@link Functions} that take more than a line. */
final class Operators {
    private static final Set<String> ARITHMETIC = Set.of("+", "-", "*", "/", "%");

    private Operators() {}

    /** In arithmetic a quoted constant has the other operand's type, except that what is added to a timestamp is an interval. */
    static Invocation readQuoted(String operator, Invocation call) {
        if (!ARITHMETIC.contains(operator)) {
            return call;
        }
        BinaryOperator<Typed> read = (value, other) -> {
            SqlType type = other.type();
            boolean adds = operator.equals("+"), subtracts = operator.equals("-");
            return type.isNumber() || (subtracts && type != SqlType.BOOLEAN)
                    ? call.readWhole(value, type)
                    : adds && (type.isTimestamp() || type == SqlType.INTERVAL)
                            ? call.read(value, SqlType.INTERVAL)
                            : value;
        };
        return call.with(
                read.apply(call.argument(0), call.argument(1)), read.apply(call.argument(1), call.argument(0)));
    }

    static Typed abs(Invocation call) {
        Typed value = call.amount(0);
        return value.with(call.exprs().call(Op.ABS, value.expr()));
    }

    static Typed negate(Invocation call) {
        Typed value = call.amount(0);
        return value.with(call.exprs().call(Op.SUBTRACT, call.exprs().number(0), value.expr()));
    }

    static Typed onNumbers(Op op, Invocation call) {
        return call.decimals().combine(op, call.unify(List.of(call.number(0), call.number(1))));
    }

    /** Adds or subtracts numbers, or days and dates. */
    static Typed add(Op op, Invocation call) {
        SqlType a = call.argument(0).type();
        SqlType b = call.argument(1).type();
        if (Stream.of(a, b).anyMatch(type -> type.isTimestamp() || type == SqlType.INTERVAL)) {
            return new Calendar(call).add(op);
        }
        if ((a == SqlType.NULL && isDaysOrDate(b)) || (b == SqlType.NULL && isDaysOrDate(a))) {
            // The NULL could stand for a date or for days, and so could the result.
            return Typed.of(call.exprs(), Cell.NULL);
        }
        if (a != SqlType.DATE && b != SqlType.DATE) {
            return onNumbers(op, call);
        }
        boolean difference = op == Op.SUBTRACT && a == b;
        boolean shift = b == SqlType.INTEGER || (op == Op.ADD && a == SqlType.INTEGER);
        if (!difference && !shift) {
            throw call.mismatch(a.phrase() + " " + call.name() + " " + b.phrase()
                    + " has no meaning; a date moves by an INTERVAL or a whole number of days");
        }
        Expr result =
                call.exprs().call(op, call.argument(0).expr(), call.argument(1).expr());
        return new Typed(result, difference ? SqlType.INTEGER : SqlType.DATE);
    }

    private static boolean isDaysOrDate(SqlType type) {
        return type == SqlType.INTEGER || type == SqlType.DATE || type == SqlType.NULL;
    }

    /** Of two numbers, or of a number and an interval. */
    static Typed multiply(Invocation call) {
        Typed a = call.amount(0);
        return call.decimals().multiply(a, a.type() == SqlType.INTERVAL ? call.number(1) : call.amount(1));
    }

    /** The sum of an interval's parts, which are intervals or seconds. */
    static Typed interval(Invocation call) {
        return call.decimals().combine(Op.ADD, call.arguments()).as(SqlType.INTERVAL);
    }

    static Typed divide(Invocation call) {
        Typed a = call.amount(0);
        Typed b = call.number(1);
        return a.type() == SqlType.INTEGER && b.type() == SqlType.INTEGER
                ? a.with(call.exprs().call(Op.DIVIDE, a.expr(), b.expr())).asTotal(a.total() || b.total())
                : call.decimals().divide(a, b);
    }

    static Typed extreme(Op op, Invocation call) {
        List<Typed> values = EnumOrder.comparable(call, call.arguments());
        List<Typed> keys =
                values.stream().map(value -> EnumOrder.key(call.exprs(), value)).toList();
        return EnumOrder.value(call.exprs(), values.getFirst(), call.decimals().combine(op, keys));
    }

    /** The result has the type in which the two are compared, so that of an integer and a decimal it is a decimal. */
    static Typed nullIf(Invocation call) {
        Typed value = call.unify(call.arguments()).getFirst();
        Expr equal = call.compare(Op.EQUAL, value, call.argument(1));
        return value.with(call.exprs().call(Op.IF, equal, call.exprs().constant(null), value.expr()));
    }

    static Typed isNull(Invocation call) {
        return Typed.bool(call.exprs().call(Op.IS_NULL, call.argument(0).expr()));
    }

    static Typed in(Invocation call) {
        List<Expr> matches = call.arguments().stream()
                .skip(1)
                .map(item -> call.compare(Op.EQUAL, call.argument(0), item))
                .distinct()
                .toList();
        return Typed.bool(call.exprs().tree(Op.OR, matches));
    }

    static Typed connect(Op op, Invocation call) {
        List<Expr> conditions = IntStream.range(0, call.arguments().size())
                .mapToObj(call::condition)
                .toList();
        return Typed.bool(call.exprs().tree(op, conditions));
    }

    /** Tests and results in turn, and then the result if none holds. With an even count, a value to match comes first. */
    static Typed choose(Invocation call) {
        int count = call.arguments().size();
        boolean matching = count % 2 == 0;
        List<Expr> conditions = new ArrayList<>();
        List<Typed> results = new ArrayList<>();
        for (int test = matching ? 1 : 0; test < count - 1; test += 2) {
            conditions.add(
                    matching ? call.compare(Op.EQUAL, call.argument(0), call.argument(test)) : call.condition(test));
            results.add(call.argument(test + 1));
        }
        results.add(call.argument(count - 1));
        return call.decimals().choose(conditions, call.unify(results));
    }
}
