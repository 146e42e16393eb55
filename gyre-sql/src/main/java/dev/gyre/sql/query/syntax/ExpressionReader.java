package dev.gyre.sql.query.syntax;

import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.SqlType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.CollateExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.IsUnknownExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.Select;

/** JSqlParser's expressions to {@link Syntax}. The tree gives the structure, and the {@link Tokens} all else. */
final class ExpressionReader {
    static final int MAX_DEPTH = 200;

    private static final Map<String, Form> OPERATORS = Map.ofEntries(
            Map.entry("+", Form.ADD),
            Map.entry("-", Form.SUBTRACT),
            Map.entry("*", Form.MULTIPLY),
            Map.entry("/", Form.DIVIDE),
            Map.entry("%", Form.REMAINDER),
            Map.entry("=", Form.EQ),
            Map.entry("<>", Form.NE),
            Map.entry("!=", Form.NE),
            Map.entry("<", Form.LT),
            Map.entry("<=", Form.LE),
            Map.entry(">", Form.GT),
            Map.entry(">=", Form.GE));

    private static final Set<String> FUNCTIONS = Set.of("ABS", "LEAST", "GREATEST", "COALESCE", "NULLIF");

    private final Tokens tokens;
    private final Literals literals;
    private final List<Syntax.Name> qualifiers = new ArrayList<>();
    private int depth;

    ExpressionReader(Tokens tokens) {
        this.tokens = tokens;
        this.literals = new Literals(tokens);
    }

    /** The table names that have stood before a column so far. */
    List<Syntax.Name> qualifiers() {
        return qualifiers;
    }

    /** Moves past a table's name and its dot, and says whether they were there. */
    boolean skipQualifier() {
        boolean found = tokens.peek(1).equals(".");
        if (found) {
            Position at = tokens.at();
            qualifiers.add(new Syntax.Name(tokens.takeName(), at));
            tokens.take();
        }
        return found;
    }

    Syntax read(Expression expression) {
        Position at = tokens.at();
        if (++depth > MAX_DEPTH) {
            throw at.error("this expression is more than " + MAX_DEPTH + " operators deep, the limit");
        }
        Syntax syntax = switch (expression) {
            case Column _ -> column();
            case LongValue _, DoubleValue _ -> literals.number();
            case StringValue _ -> new Syntax.Literal(new Cell.Text(tokens.takeText()), at);
            case NullValue _, BooleanValue _ -> literals.keyword();
            case DateTimeLiteralExpression _ -> literals.date();
            case IntervalExpression _ -> literals.interval();
            case SignedExpression signed -> signed(signed);
            case NotExpression not -> prefixed("NOT", Form.NOT, not.getExpression());
            case AndExpression and -> chain(Form.AND, and);
            case OrExpression or -> chain(Form.OR, or);
            case BinaryExpression binary -> binary(binary);
            case Between between -> between(between);
            case InExpression in -> in(in);
            case IsNullExpression is -> is(is.getLeftExpression());
            case IsBooleanExpression is -> is(is.getLeftExpression());
            case IsUnknownExpression is -> is(is.getLeftExpression());
            case CollateExpression collate -> throw refusalAfter(collate.getLeftExpression());
            case TimezoneExpression zone -> throw refusalAfter(zone.getLeftExpression());
            case AllColumns _ -> {
                skipQualifier();
                throw tokens.at().error("'*' is not supported here; only SELECT * and COUNT(*) take it");
            }
            case CaseExpression choice -> choice(choice);
            case CastExpression cast -> cast(cast);
            case Function function -> function(function);
            case ParenthesedExpressionList<?> list
            when list.size() == 1 -> readAll(list).getFirst();
            case ExpressionList<?> _ -> throw at.unsupported("a row of values");
            case Select _ -> throw at.unsupported("a subquery");
            case AnalyticExpression _ -> throw analytic();
            default -> throw tokens.refusal();
        };
        depth--;
        return syntax;
    }

    /** Reads a list with its commas, and its parentheses if it has its own. */
    List<Syntax> readAll(ExpressionList<?> list) {
        boolean parenthesized = list instanceof ParenthesedExpressionList;
        if (parenthesized) {
            tokens.expect("(");
        }
        List<Syntax> items = new ArrayList<>();
        for (Expression item : list) {
            if (!items.isEmpty()) {
                tokens.expect(",");
            }
            items.add(read(item));
        }
        if (parenthesized) {
            tokens.expect(")");
        }
        return items;
    }

    private Syntax column() {
        boolean qualified = skipQualifier();
        Position at = tokens.at();
        boolean quoted = tokens.peek(0).startsWith("\"");
        return new Syntax.Name(tokens.takeName(), qualified, quoted, at);
    }

    private Syntax signed(SignedExpression signed) {
        Position at = tokens.at();
        if (tokens.accept("+")) {
            return call(Form.ADD, at, new Syntax.Literal(new Cell.Int(0), at), read(signed.getExpression()));
        }
        return prefixed("-", Form.NEGATE, signed.getExpression());
    }

    private Syntax prefixed(String word, Form form, Expression operand) {
        Position at = tokens.at();
        tokens.expect(word);
        return call(form, at, read(operand));
    }

    /** A run of one connective, read in a loop so that its length does not count as depth. */
    private Syntax chain(Form form, BinaryExpression last) {
        Deque<Expression> terms = new ArrayDeque<>();
        Expression left = last;
        while (left.getClass() == last.getClass()) {
            terms.push(((BinaryExpression) left).getRightExpression());
            left = ((BinaryExpression) left).getLeftExpression();
        }
        List<Syntax> operands = new ArrayList<>(List.of(read(left)));
        Position at = tokens.at();
        for (Expression term : terms) {
            tokens.expect(form.spelling());
            operands.add(read(term));
        }
        return new Syntax.Call(form, operands, at);
    }

    private Syntax binary(BinaryExpression binary) {
        if (binary.getLeftExpression() == null) {
            throw tokens.refusal();
        }
        Syntax left = read(binary.getLeftExpression());
        Position at = tokens.at();
        Form form = OPERATORS.get(tokens.peek(0));
        if (form == null) {
            throw tokens.refusal();
        }
        tokens.take();
        return call(form, at, left, read(binary.getRightExpression()));
    }

    private Syntax between(Between between) {
        Syntax value = read(between.getLeftExpression());
        Position at = tokens.at();
        boolean not = tokens.accept("NOT");
        tokens.expect("BETWEEN");
        if (between.isUsingSymmetric() || between.isUsingAsymmetric()) {
            throw tokens.refusal();
        }
        Syntax low = read(between.getBetweenExpressionStart());
        tokens.expect("AND");
        return negateIf(not, call(Form.BETWEEN, at, value, low, read(between.getBetweenExpressionEnd())));
    }

    private Syntax in(InExpression in) {
        List<Syntax> operands = new ArrayList<>(List.of(read(in.getLeftExpression())));
        Position at = tokens.at();
        boolean not = tokens.accept("NOT");
        tokens.expect("IN");
        if (in.getRightExpression() instanceof Select) {
            throw tokens.at().unsupported("a subquery");
        }
        if (!(in.getRightExpression() instanceof ParenthesedExpressionList<?> list) || list.isEmpty()) {
            throw at.error("IN needs a list of values in parentheses");
        }
        operands.addAll(readAll(list));
        return negateIf(not, new Syntax.Call(Form.IN, operands, at));
    }

    private Syntax is(Expression operand) {
        Syntax value = read(operand);
        Position at = tokens.at();
        tokens.expect("IS");
        boolean not = tokens.accept("NOT");
        Form form = switch (tokens.peek(0)) {
            case "NULL" -> Form.IS_NULL;
            case "TRUE" -> Form.IS_TRUE;
            case "FALSE" -> Form.IS_FALSE;
            case "UNKNOWN" -> throw at.error("IS UNKNOWN is not supported; use IS NULL");
            default -> throw tokens.refusal();
        };
        tokens.take();
        return negateIf(not, call(form, at, value));
    }

    private Syntax choice(CaseExpression choice) {
        Position at = tokens.at();
        tokens.expect("CASE");
        List<Syntax> operands = new ArrayList<>();
        if (choice.getSwitchExpression() != null) {
            operands.add(read(choice.getSwitchExpression()));
        }
        Form form = operands.isEmpty() ? Form.CASE : Form.SIMPLE_CASE;
        for (WhenClause when : choice.getWhenClauses()) {
            tokens.expect("WHEN");
            operands.add(read(when.getWhenExpression()));
            tokens.expect("THEN");
            operands.add(read(when.getThenExpression()));
        }
        operands.add(tokens.accept("ELSE") ? read(choice.getElseExpression()) : new Syntax.Literal(Cell.NULL, at));
        tokens.expect("END");
        return new Syntax.Call(form, operands, at);
    }

    private Syntax cast(CastExpression cast) {
        if (cast.isImplicitCast()) {
            return literals.date();
        }
        Position at = tokens.at();
        if (cast.keyword == null || cast.keyword.isEmpty()) {
            Syntax operand = read(cast.getLeftExpression());
            tokens.expect("::");
            return target(operand, at);
        }
        tokens.expect("CAST");
        tokens.expect("(");
        Syntax operand = read(cast.getLeftExpression());
        tokens.expect("AS");
        Syntax syntax = target(operand, at);
        tokens.expect(")");
        return syntax;
    }

    private Syntax target(Syntax operand, Position at) {
        String name = Tokens.shorten(tokens.peek(0));
        SqlType kind = switch (name) {
            case "INTEGER", "INT", "BIGINT", "SMALLINT", "TINYINT" -> SqlType.INTEGER;
            case "DECIMAL", "NUMERIC", "DEC" -> SqlType.DECIMAL;
            case "BOOLEAN", "BOOL" -> SqlType.BOOLEAN;
            case "DATE" -> SqlType.DATE;
            case "TEXT", "VARCHAR" -> SqlType.TEXT;
            case "DOUBLE", "FLOAT", "REAL" ->
                throw tokens.at()
                        .error("CAST to " + name + " is not supported, as it is not exact; use DECIMAL(38, 6)");
            default -> throw tokens.at().unsupported("CAST to " + name);
        };
        tokens.take();
        OptionalInt scale = OptionalInt.empty();
        if (kind == SqlType.DECIMAL && tokens.accept("(")) {
            tokens.takeCount("a precision", 100_000);
            scale = OptionalInt.of(tokens.accept(",") ? (int) tokens.takeCount("a scale", Literals.MAX_DIGITS) : 0);
            tokens.expect(")");
        } else if (tokens.peek(0).equals("(")) {
            throw tokens.at().unsupported("a length on " + name);
        }
        return new Syntax.Cast(operand, kind, scale, at);
    }

    private Syntax function(Function function) {
        Position at = tokens.at();
        String name = tokens.peek(0);
        boolean aggregate = Arrays.stream(Syntax.Aggregate.Function.values())
                .anyMatch(known -> known.name().equals(name));
        if (name.equals("ROUND")) {
            throw at.error("the function ROUND is not supported; CAST(x AS DECIMAL(38, 2)) rounds to 2 places");
        }
        if (!aggregate && !FUNCTIONS.contains(name)) {
            throw at.unsupported("the function " + Tokens.shorten(name));
        }
        tokens.take();
        tokens.expect("(");
        boolean distinct = aggregate && !tokens.accept("ALL") && tokens.accept("DISTINCT");
        boolean star = name.equals("COUNT") && !distinct && tokens.accept("*");
        ExpressionList<?> list = Objects.requireNonNullElse(function.getParameters(), new ExpressionList<>());
        List<Syntax> operands = star ? List.of() : readAll(list);
        tokens.expect(")");
        int wanted = aggregate || name.equals("ABS") ? 1 : name.equals("NULLIF") ? 2 : Math.max(1, operands.size());
        if (!star && operands.size() != wanted) {
            throw at.error(
                    name + " takes " + (wanted == 1 ? "1 argument" : "2 arguments") + ", not " + operands.size());
        }
        return aggregate
                ? new Syntax.Aggregate(Syntax.Aggregate.Function.valueOf(name), distinct, operands, at)
                : new Syntax.Call(Form.valueOf(name), operands, at);
    }

    /** The refusal of an operator that follows its operand. */
    private GyreException refusalAfter(Expression operand) {
        read(operand);
        return tokens.refusal();
    }

    /** The refusal of what follows a call: {@code OVER}, {@code FILTER} or {@code WITHIN GROUP}. */
    private GyreException analytic() {
        while (!Set.of("OVER", "FILTER", "WITHIN", "").contains(tokens.peek(0))) {
            tokens.take();
        }
        return tokens.refusal();
    }

    private static Syntax negateIf(boolean not, Syntax syntax) {
        return not ? call(Form.NOT, syntax.at(), syntax) : syntax;
    }

    private static Syntax call(Form form, Position at, Syntax... operands) {
        return new Syntax.Call(form, List.of(operands), at);
    }
}
