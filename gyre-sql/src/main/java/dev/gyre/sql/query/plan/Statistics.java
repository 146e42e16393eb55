package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.OrderKeys;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reals;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Parser;
import dev.gyre.sql.query.syntax.Syntax;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Aggregates that are made of a group's sums, or of its values in order. */
final class Statistics {
    /** The sums of products about the means, times n. */
    private static final Map<String, Syntax> CENTRED = Map.of(
            "cxx",
            Parser.expression("n * sxx - sx * sx"),
            "cxy",
            Parser.expression("n * sxy - sx * sy"),
            "cyy",
            Parser.expression("n * syy - sy * sy"));

    private Statistics() {}

    /**
     * A formula of exact sums, over the rows in which no argument is NULL. The last argument is x and the first is y. The
     * formula may name the count n, a sum such as sx or sxy, and cxx, cxy and cyy. Only the sums that it names are computed.
     */
    static Typed ofSums(Syntax formula, GroupScope group, GroupScope.Request request) {
        Invocation call = plain(request);
        Typed x = call.number(call.arguments().size() - 1);
        Typed y = call.number(0);
        Typed pairedX = x.expr() == y.expr() ? x : x.with(call.exprs().unlessNull(y.expr(), x.expr()));
        Typed pairedY = x.expr() == y.expr() ? y : y.with(call.exprs().unlessNull(x.expr(), y.expr()));
        Binder.Scope sums = syntax -> !(syntax instanceof Syntax.Name name)
                ? null
                : switch (name.name()) {
                    case "n" -> group.count(request.of(pairedX)).as(SqlType.DECIMAL);
                    case "sx" -> group.sum(request.of(pairedX));
                    case "sy" -> group.sum(request.of(pairedY));
                    case "sxx" -> group.sum(request.of(call.decimals().multiply(pairedX, pairedX)));
                    case "syy" -> group.sum(request.of(call.decimals().multiply(pairedY, pairedY)));
                    case "sxy" -> group.sum(request.of(call.decimals().multiply(x, y)));
                    default -> ofSums(Objects.requireNonNull(CENTRED.get(name.name())), group, request);
                };
        return new Binder(call.exprs(), sums, call).bind(formula);
    }

    static Typed average(GroupScope group, GroupScope.Request request) {
        Typed sum = group.sum(request);
        return group.decimals().divide(sum, group.count(request));
    }

    static Typed truths(Reducer reducer, GroupScope group, GroupScope.Request request) {
        return group.extreme(reducer, request.of(Typed.bool(request.call().condition(0))));
    }

    static Typed median(GroupScope group, GroupScope.Request request) {
        plain(request);
        return between(group, request, new BigDecimal("0.5"));
    }

    /** The arguments are the value, the fraction, and whether the order descends. */
    static Typed continuous(GroupScope group, GroupScope.Request request) {
        BigDecimal fraction = fraction(plain(request));
        return between(
                group,
                request,
                request.call().argument(2).expr().isTrue() ? BigDecimal.ONE.subtract(fraction) : fraction);
    }

    /** The first value that has at least the fraction of the rows at or before it. */
    static Typed discrete(GroupScope group, GroupScope.Request request) {
        Invocation call = plain(request);
        Exprs exprs = call.exprs();
        Typed count = group.count(request);
        Typed share = call.decimals().multiply(count, Typed.of(exprs, new Cell.Decimal(fraction(call))));
        Expr rank = exprs.call(
                Op.GREATEST,
                call.decimals().round(share, 0, RoundingMode.CEILING).expr(),
                exprs.number(1));
        return nth(
                group,
                request,
                call.argument(2).expr().isTrue()
                        ? exprs.call(Op.SUBTRACT, count.expr(), rank)
                        : exprs.call(Op.SUBTRACT, rank, exprs.number(1)));
    }

    static Typed mode(GroupScope group, GroupScope.Request request) {
        Exprs exprs = plain(request).exprs();
        return pick(group, request, values -> exprs.builtin("mode", List.of(values)));
    }

    /**
     * The arguments are the text and the separator, and then three for each key of the order. Texts that are not in their own
     * order are collected with their keys before them.
     */
    static Typed list(GroupScope group, GroupScope.Request request) {
        Invocation call = request.call();
        Exprs exprs = call.exprs();
        int count = call.arguments().size();
        Expr text = call.text(0), separator = exprs.constant(call.constantText(1, "its separator"));
        if (count == 2
                || request.distinct()
                || (count == 5
                        && call.argument(2).expr() == text
                        && call.argument(2).order().isEmpty())) {
            Expr texts = group.collect(request.of(new Typed(text, SqlType.TEXT)));
            Expr descending = count == 2 ? exprs.truth(false) : call.argument(3).expr();
            return new Typed(exprs.builtin("list", List.of(texts, separator, descending)), SqlType.TEXT);
        }
        Expr keyed = exprs.builtin("concat", List.of(exprs.constant(OrderKeys.END), text));
        for (int key = count - 3; key >= 2; key -= 3) {
            keyed = exprs.builtin(
                    "concat",
                    List.of(
                            orderKey(
                                    call,
                                    key,
                                    call.argument(key + 1).expr().isTrue(),
                                    call.argument(key + 2).expr().isTrue()),
                            keyed));
        }
        Expr texts = group.collect(request.of(new Typed(keyed, SqlType.TEXT)));
        return new Typed(exprs.builtin("keyed list", List.of(texts, separator)), SqlType.TEXT);
    }

    /** One value that is equal for equal rows of values, and never NULL. */
    static Typed row(Invocation call) {
        return new Typed(
                IntStream.range(0, call.arguments().size())
                        .mapToObj(i -> orderKey(call, i, false, true))
                        .reduce((a, b) -> call.exprs().builtin("concat", List.of(a, b)))
                        .orElseThrow(),
                SqlType.TEXT);
    }

    private static Expr orderKey(Invocation call, int index, boolean descending, boolean nullsFirst) {
        Exprs exprs = call.exprs();
        Typed value = EnumOrder.key(exprs, call.argument(index));
        Expr whole = (value.variable() == null ? value : call.decimals().round(value, Reals.PLACES)).expr();
        return exprs.call(
                Op.COALESCE,
                exprs.builtin("order key", List.of(whole, exprs.truth(descending))),
                exprs.constant(nullsFirst ? OrderKeys.FIRST : OrderKeys.LAST));
    }

    /** The value at a fraction of the way from the first row to the last, on a straight line between the two nearest. */
    private static Typed between(GroupScope group, GroupScope.Request request, BigDecimal fraction) {
        Invocation call = request.call();
        Exprs exprs = call.exprs();
        Decimals decimals = call.decimals();
        call.amount(0);
        Typed last = new Typed(exprs.call(Op.SUBTRACT, group.count(request).expr(), exprs.number(1)), SqlType.DECIMAL);
        Typed place = decimals.multiply(last, Typed.of(exprs, new Cell.Decimal(fraction)));
        Typed before = decimals.round(place, 0, RoundingMode.FLOOR);
        Typed low = nth(group, request, before.expr());
        Typed high = nth(
                group, request, decimals.round(place, 0, RoundingMode.CEILING).expr());
        Typed rise = decimals.multiply(
                decimals.combine(Op.SUBTRACT, List.of(place, before)),
                decimals.combine(Op.SUBTRACT, List.of(high, low)));
        return decimals.combine(Op.ADD, List.of(rise, low));
    }

    private static Typed nth(GroupScope group, GroupScope.Request request, Expr place) {
        return pick(group, request, values -> request.call().exprs().builtin("nth", List.of(values, place)));
    }

    /** One of a group's values, chosen from all of them in their order. */
    private static Typed pick(GroupScope group, GroupScope.Request request, UnaryOperator<Expr> choice) {
        Exprs exprs = request.call().exprs();
        Typed value = request.call().argument(0), key = EnumOrder.key(exprs, value);
        return EnumOrder.value(
                exprs, value, group.decimals().unfold(key, choice.apply(group.collect(request.of(key)))));
    }

    private static BigDecimal fraction(Invocation call) {
        Typed given = call.number(1);
        if (given.expr().isConstant()
                && given.divisor() == null
                && given.expr().payload() instanceof BigInteger digits
                && new Range(BigInteger.ZERO, given.constant()).contains(digits)) {
            return new BigDecimal(digits, given.scale());
        }
        throw call.at().error(ErrorCode.INVALID_VALUE, call.name() + " needs a decimal constant from 0 to 1");
    }

    private static Invocation plain(GroupScope.Request request) {
        if (request.distinct()) {
            throw request.call()
                    .at()
                    .unsupported("DISTINCT in " + request.call().name());
        }
        return request.call();
    }
}
