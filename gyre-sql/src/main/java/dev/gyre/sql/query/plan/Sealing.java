package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Dictionary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Binds an operator of a prepared query, so that no constant that meets an encrypted value, or one that the key holder computes, is folded, merged or
 * bounded. Each becomes an {@link Op#SEALED} node, of which planning knows nothing. An operator that is not known to
 * take those is applied to the plain constants, and its result is sealed whole.
 */
final class Sealing {
    private static final Set<String> COMPARISONS = Set.of("=", "<", "<>", ">", "<=", ">=", "BETWEEN", "IN", "NULLIF");
    private static final Set<String> ARITHMETIC = Set.of("+", "-", "*", "unary -", "unary +");
    private static final Set<String> CHOICES = Set.of("CASE", "COALESCE");

    /** Their constants are TRUE, FALSE and NULL, which are part of a query's shape. */
    private static final Set<String> LOGIC = Set.of("AND", "OR", "NOT", "IS NULL", "IS TRUE", "IS FALSE");

    /** Their constant names a unit or a type, which is part of the shape too. */
    private static final Set<String> UNITS = Set.of("EXTRACT", "DATE_PART", "DATE_TRUNC", "TRY_CAST");

    /** These may have a value where an argument is NULL. */
    private static final Set<String> SKIPS_NULL = Set.of("CONCAT", "CONCAT_WS", "IFNULL", "IS DISTINCT FROM");

    /** These are NULL for a zero, or for a text that does not match. */
    private static final Set<String> PARTIAL =
            Set.of("/", "%", "MOD", "DIV", "WIDTH_BUCKET", "DATE_BIN", "REGEXP_SUBSTR", "SUBSTRING of a pattern");

    /** An IN list is padded to a power of two, and at least to this. */
    private static final int LEAST_LIST = 4;

    private Sealing() {}

    /** The operator's value, by its body. */
    static Typed apply(Invocation call, Function<Invocation, Typed> body) {
        String name = call.name();
        boolean meets =
                isGuarded(call) && call.arguments().stream().anyMatch(value -> isLiteral(value) || isSealed(value));
        if (!meets
                || LOGIC.contains(name)
                || (UNITS.contains(name) && call.arguments().stream().noneMatch(Sealing::isSealed))) {
            return body.apply(call);
        }
        // This also checks the types, and so gives the errors of a query that is not prepared.
        Typed plain = body.apply(call);
        if (COMPARISONS.contains(name)) {
            return body.apply(with(call, sealed(call, padded(name, readAsOneType(call)))));
        }
        if (ARITHMETIC.contains(name)) {
            return body.apply(with(call, sealed(call, call.arguments())));
        }
        if (CHOICES.contains(name)) {
            return body.apply(with(call, branches(call, plain.type())));
        }
        if (name.equals("/")
                && plain.type() == SqlType.DECIMAL
                && call.argument(0).expr().secret()
                && isLiteral(call.argument(1))) {
            if (plain.expr().isNull()) {
                throw call.at()
                        .error(
                                ErrorCode.DIVISION_BY_ZERO,
                                "division by zero: a prepared query cannot hide that this is NULL in every row");
            }
            Typed one = new Typed(call.exprs().number(1), SqlType.INTEGER);
            Typed product = call.decimals()
                    .multiply(call.argument(0), seal(call, call.decimals().divide(one, call.argument(1))));
            return new Typed(product.expr(), plain.type(), plain.scale(), product.divisor());
        }
        return whole(call, plain);
    }

    /** A date that an interval has moved, given as it would be in a query that is not prepared. */
    static Typed shifted(Invocation call, Typed plain, Syntax interval, boolean forwards) {
        Exprs exprs = call.exprs();
        Expr date = call.argument(0).expr();
        if (!isGuarded(call)) {
            return plain;
        }
        return plain.type() == SqlType.DATE && interval instanceof Syntax.Interval days && !days.months()
                ? plain.with(
                        exprs.call(forwards ? Op.ADD : Op.SUBTRACT, date, exprs.sealed(exprs.number(days.amount()))))
                : whole(call, plain);
    }

    /** The value of a call that has a constant which is not among its arguments. */
    static Typed opaque(Invocation call, Typed plain) {
        return isGuarded(call) ? whole(call, plain) : plain;
    }

    private static boolean isGuarded(Invocation call) {
        return call.arguments().stream().anyMatch(value -> call.exprs().guards(value.expr()));
    }

    /** A comparison of text of which some is sealed. A varchar is equal to a constant if its hash is. */
    static Expr compareText(Exprs exprs, Op op, Expr a, Expr b) {
        Expr column = a.sealed() ? b : a, literal = column == a ? b : a;
        Expr hash = op == Op.EQUAL && column.secret() && literal.op() == Op.SEALED && !literal.nullable()
                ? exprs.hash(column)
                : null;
        return hash != null && literal.operand(0).payload() instanceof String word
                ? exprs.call(op, hash, exprs.sealed(exprs.constant(Dictionary.hash(word))))
                : exprs.call(op, a, b);
    }

    /** Seals a result, and ties it to the arguments, whose columns it then reads even if it was folded. */
    private static Typed whole(Invocation call, Typed result) {
        Exprs exprs = call.exprs();
        List<Expr> read = new ArrayList<>(call.arguments().stream()
                .flatMap(value -> Stream.concat(Stream.of(value.expr()), Stream.ofNullable(value.variable())))
                .filter(value -> !value.isConstant())
                .toList());
        if (!read.isEmpty() && hidesChoice(call.name(), read)) {
            // Folding may have removed the choice, so a last tie shows it whatever the constants are.
            Expr last = read.getLast();
            read.add(exprs.restore(Op.COALESCE, List.of(last, last), null, last.traits()));
        }
        boolean truth = result.type() == SqlType.BOOLEAN, text = result.type() == SqlType.TEXT;
        Typed sealed = result.with(exprs.sealed(result.expr(), read, truth, text));
        Expr variable = result.variable();
        return variable == null ? sealed : sealed.over(result.constant(), exprs.sealed(variable, read, false, false));
    }

    /** Whether a call {@linkplain Concealer#chooses chooses} in a way that its last argument does not show. */
    private static boolean hidesChoice(String name, List<Expr> read) {
        return PARTIAL.contains(name)
                || (SKIPS_NULL.contains(name) && read.stream().anyMatch(Expr::nullable))
                || read.stream().limit(read.size() - 1L).anyMatch(Concealer::chooses);
    }

    private static List<Typed> readAsOneType(Invocation call) {
        SqlType type = Invocation.leadingType(call.arguments());
        return call.arguments().stream().map(value -> asType(call, value, type)).toList();
    }

    /** A quoted constant, or a 0 or 1 among booleans, takes its type while it can still be read. */
    private static Typed asType(Invocation call, Typed value, SqlType type) {
        Typed read = call.read(value, type);
        return type == SqlType.BOOLEAN && isLiteral(read) ? read.as(type) : read;
    }

    /** The padding repeats the last constant. The list is an OR, so no row counts twice. */
    private static List<Typed> padded(String name, List<Typed> arguments) {
        List<Typed> literals =
                arguments.stream().skip(1).filter(Sealing::isLiteral).toList();
        if (!name.equals("IN") || literals.isEmpty()) {
            return arguments;
        }
        int size = Math.max(LEAST_LIST, Integer.highestOneBit(2 * literals.size() - 1));
        return Stream.concat(
                        arguments.stream(), Collections.nCopies(size - literals.size(), literals.getLast()).stream())
                .toList();
    }

    /**
     * The arguments of a choice. Its results are brought to one scale, which a constant's digits may set. So each is
     * multiplied by a sealed 1, and no part of the choice that holds that scale passes for a plain expression.
     */
    private static List<Typed> branches(Invocation call, SqlType type) {
        int count = call.arguments().size();
        boolean isCase = call.name().equals("CASE"), matching = isCase && count % 2 == 0;
        List<Typed> arguments = new ArrayList<>();
        List<Typed> tests = new ArrayList<>();
        IntPredicate isResult = i -> !isCase || i == count - 1 || (matching ? i > 0 && i % 2 == 0 : i % 2 == 1);
        boolean hides = false;
        for (int i = 0; i < count; i++) {
            if (isResult.test(i)) {
                hides |= isLiteral(call.argument(i)) || isSealed(call.argument(i));
            } else {
                tests.add(call.argument(i));
            }
        }
        SqlType matched = matching ? call.unify(tests).getFirst().type() : SqlType.BOOLEAN;
        for (int i = 0; i < count; i++) {
            Typed value = asType(call, call.argument(i), isResult.test(i) ? type : matched);
            if (isResult.test(i) && hides && type.isNumber() && !value.expr().isConstant()) {
                Exprs exprs = call.exprs();
                value = value.with(exprs.call(Op.MULTIPLY, value.expr(), exprs.sealed(exprs.number(1))));
            }
            arguments.add(isResult.test(i) || matching ? seal(call, value) : value);
        }
        return arguments;
    }

    private static Invocation with(Invocation call, List<Typed> arguments) {
        return call.with(arguments.toArray(Typed[]::new));
    }

    private static List<Typed> sealed(Invocation call, List<Typed> values) {
        return values.stream().map(value -> seal(call, value)).toList();
    }

    private static Typed seal(Invocation call, Typed value) {
        if (!isLiteral(value)) {
            return value;
        }
        Exprs exprs = call.exprs();
        return value.with(exprs.sealed(
                value.expr(),
                List.of(),
                value.type() == SqlType.BOOLEAN,
                value.expr().text()));
    }

    private static boolean isLiteral(Typed value) {
        return value.expr().isConstant() && !value.expr().isNull();
    }

    private static boolean isSealed(Typed value) {
        Expr variable = value.variable();
        return value.expr().sealed() || (variable != null && variable.sealed());
    }
}
