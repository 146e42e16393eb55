package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.SqlType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads expressions by precedence climbing: an operator's operand takes in only operators that bind more tightly. */
final class ExpressionParser {
    /** From the loosest to the tightest, as in PostgreSQL. */
    private enum Level {
        NONE,
        OR,
        AND,
        NOT,
        IS,
        COMPARISON,
        CONCATENATION,
        SUM,
        PRODUCT,
        POWER,
        ZONE,
        SIGN,
        CAST
    }

    private final Tokens tokens;
    private final Parser statements;

    private final IdentityHashMap<Syntax, Integer> heights = new IdentityHashMap<>();
    private final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);

    /** The tests that repeat an operand for each item of a list. */
    private final Set<Syntax> repeating = Collections.newSetFromMap(new IdentityHashMap<>());

    private int depth;

    /** The greatest height so far in the innermost subquery. */
    private int tallest;

    ExpressionParser(Tokens tokens, Parser statements) {
        this.tokens = tokens;
        this.statements = statements;
    }

    /** Reads {@code ORDER BY} and its keys, if it is next. */
    List<Select.Sort> orderBy() {
        return !tokens.acceptBy("ORDER")
                ? List.of()
                : tokens.list(() -> {
                    Syntax value = expression();
                    boolean descending = !tokens.accept("ASC") && tokens.accept("DESC");
                    return new Select.Sort(
                            value, descending, tokens.accept("NULLS") ? tokens.either("FIRST", "LAST") : !descending);
                });
    }

    Syntax expression() {
        return above(Level.NONE);
    }

    Syntax expressionOrStar() {
        int ahead = 0;
        while (tokens.word(ahead + 1).equals(".") && !tokens.word(ahead).equals("*")) {
            ahead += 2;
        }
        return tokens.word(ahead).equals("*") ? reference(true) : expression();
    }

    /** An expression of operators that bind more tightly than this. */
    private Syntax above(Level floor) {
        checkDepth(++depth, tokens.at());
        Syntax left = prefixed();
        Level last = Level.NONE;
        for (Level level = nextLevel(); level.compareTo(floor) > 0; level = nextLevel()) {
            // Databases group a = b IN (c) and a IS NULL = b in different ways.
            if ((last == Level.COMPARISON || last == Level.IS)
                    && level.compareTo(Level.IS) > 0
                    && level != Level.CAST) {
                throw tokens.at().syntaxError("syntax error; put the test before this in parentheses");
            }
            left = infix(left, level);
            last = level;
        }
        depth--;
        return left;
    }

    private Level nextLevel() {
        return switch (tokens.word(0)) {
            case "OR" -> Level.OR;
            case "AND" -> Level.AND;
            case "IS" -> Level.IS;
            case "=", "<>", "!=", "<", "<=", ">", ">=", "BETWEEN", "IN", "NOT", "LIKE", "ILIKE" -> Level.COMPARISON;
            case "||", "~", "~*", "!~", "!~*" -> Level.CONCATENATION;
            case "^" -> Level.POWER;
            case "AT" -> tokens.word(1).equals("TIME") ? Level.ZONE : Level.NONE;
            case "+", "-" -> Level.SUM;
            case "*", "/", "%" -> Level.PRODUCT;
            case "::" -> Level.CAST;
            default -> Level.NONE;
        };
    }

    private Syntax infix(Syntax left, Level level) {
        Position at = tokens.at();
        String operator = tokens.take().word();
        List<Syntax> operands = new ArrayList<>(List.of(left));
        switch (operator) {
            case "::" -> {
                return made(TypeName.read(tokens).cast(left, at));
            }
            case "AT" -> {
                List.of("TIME", "ZONE").forEach(tokens::expect);
                return made(new Syntax.Call("AT TIME ZONE", false, List.of(left, above(level)), at));
            }
            case "LIKE", "ILIKE" -> {
                if (opensArray()) {
                    return inArray(operator, false, left, at);
                }
                operands.add(above(level));
                operands.add(tokens.accept("ESCAPE") ? above(level) : backslash(at));
            }
            case "IS" -> {
                return is(left, at);
            }
            case "NOT" -> {
                if (!Set.of("BETWEEN", "IN", "LIKE", "ILIKE").contains(tokens.word(0))) {
                    throw at.unsupported("NOT " + Literals.shorten(tokens.word(0)));
                }
                if (tokens.word(0).endsWith("LIKE")
                        && tokens.word(1).matches("ANY|SOME|ALL")
                        && tokens.word(2).equals("(")) {
                    return inArray(tokens.take().word(), true, left, at);
                }
                return call("NOT", at, infix(left, level));
            }
            case "BETWEEN" -> {
                if (tokens.word(0).matches("A?SYMMETRIC")) {
                    throw tokens.at().unsupported(tokens.word(0));
                }
                operands.add(above(level));
                tokens.expect("AND");
                operands.add(above(level));
            }
            case "IN" -> {
                if (tokens.opensQuery(0)) {
                    return subquery("=", operands, at);
                }
                tokens.expect("(");
                if (tokens.accept(")")) {
                    return made(new Syntax.Call(
                            "AND",
                            false,
                            List.of(call("IS NULL", at, left), new Syntax.Literal(new Cell.Bool(false), at)),
                            at));
                }
                operands.addAll(tokens.list(this::expression));
                tokens.expect(")");
            }
            case "AND", "OR" -> {
                // A run of one connective is a list, so that its length does not count as depth.
                do {
                    operands.add(above(level));
                } while (tokens.accept(operator));
            }
            default -> {
                if (level == Level.COMPARISON && tokens.word(0).matches("ANY|SOME|ALL") && tokens.opensQuery(1)) {
                    return quantified(operator.equals("!=") ? "<>" : operator, operands, at);
                }
                if ((level == Level.COMPARISON || operator.contains("~")) && opensArray()) {
                    return inArray(operator.equals("!=") ? "<>" : operator, false, left, at);
                }
                operands.add(above(level));
                if (operator.equals("*") && left instanceof Syntax.Interval) {
                    Collections.reverse(operands);
                }
            }
        }
        return made(new Syntax.Call(operator.equals("!=") ? "<>" : operator, false, operands, at));
    }

    private Syntax is(Syntax value, Position at) {
        boolean not = tokens.accept("NOT");
        Syntax test = switch (tokens.word(0)) {
            case "NULL", "TRUE", "FALSE" -> call("IS " + tokens.take().word(), at, value);
            case "UNKNOWN" -> {
                tokens.take();
                yield call("IS NULL", at, call("NOT", at, value));
            }
            case "DISTINCT" -> {
                List.of("DISTINCT", "FROM").forEach(tokens::expect);
                yield made(new Syntax.Call("IS DISTINCT FROM", false, List.of(value, above(Level.IS)), at));
            }
            default -> throw tokens.unexpected("NULL, TRUE or FALSE");
        };
        return not ? call("NOT", at, test) : test;
    }

    private Syntax prefixed() {
        Position at = tokens.at();
        String word = tokens.word(0);
        return switch (word) {
            case "NOT" -> call(tokens.take().word(), at, above(Level.NOT));
            case "+", "-" -> call("unary " + tokens.take().word(), at, above(Level.SIGN));
            case "NULL", "TRUE", "FALSE" -> {
                tokens.take();
                yield new Syntax.Literal(word.equals("NULL") ? Cell.NULL : Literals.bool(word, at), at);
            }
            case "CASE" -> choice();
            case "(" -> {
                if (tokens.opensQuery(0)) {
                    yield subquery("", List.of(), at);
                }
                tokens.expect("(");
                Syntax inner = expression();
                if (tokens.word(0).equals(",")) {
                    yield rowTest(inner, at);
                }
                tokens.expect(")");
                yield inner;
            }
            default ->
                switch (tokens.peek(0).type()) {
                    case NUMBER ->
                        new Syntax.Literal(Literals.number(tokens.take().text(), at), at);
                    case STRING ->
                        new Syntax.Literal(new Cell.Text(tokens.take().value()), at);
                    case PARAMETER -> {
                        // With its sign, an integer is no position in ORDER BY.
                        Syntax.Literal value = new Syntax.Literal(tokens.takeParameter(), at);
                        yield value.value() instanceof Cell.Int ? call("unary +", at, value) : value;
                    }
                    case WORD -> startingWithWord(word, at);
                    default -> reference(false);
                };
        };
    }

    /** Few words are reserved, so the token after a word says whether it is a column's name. */
    private Syntax startingWithWord(String word, Position at) {
        if (word.equals("EXISTS") && tokens.opensQuery(1)) {
            return subquery(tokens.take().word(), List.of(), at);
        }
        if (TypeName.startsLiteral(tokens)) {
            return made(TypeName.read(tokens).cast(prefixed(), at));
        }
        if (word.equals("INTERVAL") && Intervals.startsAt(tokens)) {
            return Intervals.read(tokens);
        }
        if (word.equals("CURRENT_DATE")
                || word.equals("CURRENT_TIMESTAMP")
                || (word.equals("NOW") && tokens.word(1).equals("("))) {
            return now(at);
        }
        return tokens.isName() && tokens.word(1).equals("(") ? suffixed(function(word, at), at) : reference(false);
    }

    private Syntax now(Position at) {
        String word = tokens.take().word();
        if (word.equals("NOW")) {
            List.of("(", ")").forEach(tokens::expect);
        }
        return clock(word.equals("CURRENT_DATE") ? SqlType.DATE : SqlType.TIMESTAMPTZ, at);
    }

    /** When the statement was read. */
    private Syntax clock(SqlType type, Position at) {
        String text =
                type == SqlType.DATE ? LocalDate.ofInstant(now, ZoneOffset.UTC).toString() : now.toString();
        return new Syntax.Cast(new Syntax.Literal(new Cell.Text(text), at), type, OptionalInt.empty(), at);
    }

    private Syntax reference(boolean starAllowed) {
        Position at = tokens.at();
        List<String> path = new ArrayList<>();
        while (tokens.isName() && tokens.word(1).equals(".")) {
            path.add(tokens.takeName());
            tokens.take();
        }
        String table = path.isEmpty() ? null : String.join(".", path);
        if (tokens.word(0).equals("*") && !starAllowed) {
            throw tokens.at().syntaxError("'*' is not supported here; only SELECT * and COUNT(*) take it");
        }
        if (tokens.accept("*")) {
            return new Syntax.Star(table, at);
        }
        if (tokens.isName()) {
            Token name = tokens.take();
            return new Syntax.Name(table, name.value(), name.type() == Token.Type.QUOTED_NAME, at);
        }
        throw tokens.unexpected("a value");
    }

    private Syntax function(String name, Position at) {
        if (!name.equals("CAST") && !statements.knows(name)) {
            throw at.error(
                    ErrorCode.UNDEFINED_FUNCTION, "the function " + Literals.shorten(name) + " is not supported");
        }
        tokens.take();
        tokens.expect("(");
        // A call takes twice the stack of any other step.
        depth++;
        Syntax call = made(new ArgumentParser(
                        tokens,
                        this::expression,
                        () -> above(Level.COMPARISON),
                        this::orderBy,
                        clock(SqlType.DATE, at),
                        at)
                .call(name));
        depth--;
        return call;
    }

    private boolean opensArray() {
        return tokens.word(0).matches("ANY|SOME|ALL") && tokens.word(1).equals("(");
    }

    /** A test against {@code ANY} or {@code ALL} of an array. Of those, {@code = ANY} is {@code IN}, and {@code <> ALL} is {@code NOT IN}. */
    private Syntax inArray(String operator, boolean negated, Syntax value, Position at) {
        boolean all = tokens.take().word().equals("ALL");
        boolean listed = operator.equals(all ? "<>" : "=");
        if (!tokens.word(1).equals("ARRAY") || (!listed && value.contains(repeating::contains))) {
            throw at.unsupported("this test of an array", "write ANY (ARRAY[a, b]), outside any other such test");
        }
        List.of("(", "ARRAY", "[").forEach(tokens::expect);
        List<Syntax> items = tokens.list(this::expression);
        List.of("]", ")").forEach(tokens::expect);
        if (listed) {
            items.addFirst(value);
            Syntax in = made(new Syntax.Call("IN", false, items, at));
            return all ? call("NOT", at, in) : in;
        }
        List<Syntax> tests = new ArrayList<>(List.of(new Syntax.Literal(new Cell.Bool(all), at)));
        for (Syntax item : items) {
            Syntax test = made(new Syntax.Call(
                    operator,
                    false,
                    operator.endsWith("LIKE") ? List.of(value, item, backslash(at)) : List.of(value, item),
                    at));
            tests.add(negated ? call("NOT", at, test) : test);
        }
        Syntax test = made(new Syntax.Call(all ? "AND" : "OR", false, tests, at));
        repeating.add(test);
        return test;
    }

    private static Syntax backslash(Position at) {
        return new Syntax.Literal(new Cell.Text("\\"), at);
    }

    /** The rest of a row of values, and the test that must follow it. */
    private Syntax rowTest(Syntax first, Position at) {
        tokens.expect(",");
        List<Syntax> row = new ArrayList<>(List.of(first));
        row.addAll(tokens.list(this::expression));
        tokens.expect(")");
        // Each value is repeated for every row of a list, so rows within rows would multiply.
        if (row.stream().anyMatch(value -> value.contains(repeating::contains))
                || !tokens.word(0).matches("=|<>|!=|IN|NOT")) {
            throw at.unsupported("this use of a row of values", "test one with =, <> or IN, outside any other");
        }
        boolean not = tokens.accept("NOT");
        Syntax test;
        if (not || tokens.word(0).equals("IN")) {
            tokens.expect("IN");
            if (tokens.opensQuery(0)) {
                test = subquery("=", row, at);
            } else {
                tokens.expect("(");
                test = made(new Syntax.Call(
                        "OR",
                        false,
                        Stream.concat(
                                        tokens.list(() -> equalRow(row)).stream(),
                                        Stream.of(new Syntax.Literal(new Cell.Bool(false), at)))
                                .toList(),
                        at));
                tokens.expect(")");
            }
        } else {
            not = !tokens.take().word().equals("=");
            test = equalRow(row);
        }
        if (nextLevel().compareTo(Level.IS) > 0) {
            throw tokens.at().syntaxError("syntax error; put the test before this in parentheses");
        }
        repeating.add(test);
        return not ? call("NOT", at, test) : test;
    }

    /** Reads a row of values, and gives the test that it equals this one. */
    private Syntax equalRow(List<Syntax> row) {
        Position at = tokens.at();
        tokens.expect("(");
        List<Syntax> other = tokens.list(this::expression);
        tokens.expect(")");
        if (other.size() != row.size()) {
            throw at.syntaxError("this row needs " + row.size() + " values, not " + other.size());
        }
        return made(new Syntax.Call(
                "AND",
                false,
                IntStream.range(0, row.size())
                        .mapToObj(i -> made(new Syntax.Call("=", false, List.of(row.get(i), other.get(i)), at)))
                        .toList(),
                at));
    }

    private Syntax quantified(String comparison, List<Syntax> operands, Position at) {
        if (!tokens.take().word().equals("ALL")) {
            return subquery(comparison, operands, at);
        }
        List<String> opposites = List.of("=", "<", ">", "<=", ">=", "<>");
        return call("NOT", at, subquery(opposites.reversed().get(opposites.indexOf(comparison)), operands, at));
    }

    /** All that walk an expression go on into its subqueries, so theirs count towards its height. */
    private Syntax subquery(String test, List<Syntax> operands, Position at) {
        int outside = tallest;
        tallest = 0;
        Syntax subquery = made(new Syntax.Subquery(test, operands, statements.enclosedQuery(), at));
        heights.put(subquery, ++tallest);
        tallest = Math.max(outside, tallest);
        return subquery;
    }

    /** A function with any FILTER and OVER. An aggregate skips NULLs, so FILTER makes its first argument NULL in the other rows. */
    private Syntax suffixed(Syntax function, Position at) {
        if (!(function instanceof Syntax.Call call)) {
            return function;
        }
        boolean needsWindow = Over.FUNCTIONS.contains(call.name());
        if (tokens.word(0).equals("FILTER") && tokens.word(1).equals("(")) {
            if (!statements.aggregates(call.name()) || call.operands().isEmpty()) {
                throw tokens.at().syntaxError("FILTER needs an aggregate with an argument before it");
            }
            List.of("FILTER", "(", "WHERE").forEach(tokens::expect);
            List<Syntax> operands = new ArrayList<>(call.operands());
            Syntax condition = expression();
            operands.set(
                    0,
                    made(new Syntax.Call(
                            "CASE",
                            false,
                            List.of(condition, operands.getFirst(), new Syntax.Literal(Cell.NULL, at)),
                            condition.at())));
            tokens.expect(")");
            call = (Syntax.Call) made(new Syntax.Call(call.name(), call.distinct(), operands, at));
        }
        if (tokens.word(0).equals("OVER")
                && (needsWindow || !Set.of(",", "FROM", "").contains(tokens.word(1)))) {
            if (!needsWindow && !statements.aggregates(call.name())) {
                throw tokens.at().syntaxError("OVER needs an aggregate or a window function before it");
            }
            tokens.take();
            return made(new Syntax.Windowed(call, Over.read(tokens, this), at));
        }
        if (needsWindow) {
            throw tokens.unexpected("OVER");
        }
        return call;
    }

    /** The operands are any value to match, then tests and results in turn, and then the result if none holds. */
    private Syntax choice() {
        Position at = tokens.take().at();
        List<Syntax> operands = new ArrayList<>();
        if (!tokens.word(0).equals("WHEN")) {
            operands.add(expression());
        }
        do {
            tokens.expect("WHEN");
            operands.add(expression());
            tokens.expect("THEN");
            operands.add(expression());
        } while (tokens.word(0).equals("WHEN"));
        operands.add(tokens.accept("ELSE") ? expression() : new Syntax.Literal(Cell.NULL, at));
        tokens.expect("END");
        return made(new Syntax.Call("CASE", false, operands, at));
    }

    private Syntax call(String name, Position at, Syntax operand) {
        return made(new Syntax.Call(name, false, List.of(operand), at));
    }

    /** A chain such as a + b + c is read in a loop, but it is as deep as it is long for all that walk the tree. */
    private Syntax made(Syntax syntax) {
        int height = 1;
        for (Syntax operand : syntax.operands()) {
            height = Math.max(height, 1 + heights.getOrDefault(operand, 0));
        }
        checkDepth(height, syntax.at());
        heights.put(syntax, height);
        tallest = Math.max(tallest, height);
        return syntax;
    }

    private static void checkDepth(int depth, Position at) {
        if (depth > Syntax.MAX_DEPTH) {
            throw at.tooDeep();
        }
    }
}
