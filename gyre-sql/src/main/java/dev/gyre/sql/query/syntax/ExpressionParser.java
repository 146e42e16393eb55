package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.SqlType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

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
        SUM,
        PRODUCT,
        SIGN,
        CAST
    }

    private final Tokens tokens;
    private final Predicate<String> functions;
    private final List<Syntax.Reference> references = new ArrayList<>();
    private final IdentityHashMap<Syntax, Integer> heights = new IdentityHashMap<>();
    private int depth;

    ExpressionParser(Tokens tokens, Predicate<String> functions) {
        this.tokens = tokens;
        this.functions = functions;
    }

    List<Syntax.Reference> references() {
        return List.copyOf(references);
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
            case "=", "<>", "!=", "<", "<=", ">", ">=", "BETWEEN", "IN", "NOT" -> Level.COMPARISON;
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
                return castTo(left, at);
            }
            case "IS" -> {
                return is(left, at);
            }
            case "NOT" -> {
                if (!Set.of("BETWEEN", "IN").contains(tokens.word(0))) {
                    throw at.unsupported("NOT " + Literals.shorten(tokens.word(0)));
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
                open();
                operands.addAll(tokens.list(this::expression));
                tokens.expect(")");
            }
            case "AND", "OR" -> {
                // A run of one connective is a list, so that its length does not count as depth.
                do {
                    operands.add(above(level));
                } while (tokens.accept(operator));
            }
            default -> operands.add(above(level));
        }
        return made(new Syntax.Call(operator.equals("!=") ? "<>" : operator, false, operands, at));
    }

    private Syntax is(Syntax value, Position at) {
        boolean not = tokens.accept("NOT");
        Syntax test = switch (tokens.word(0)) {
            case "NULL", "TRUE", "FALSE" -> call("IS " + tokens.take().word(), at, value);
            case "UNKNOWN" -> throw at.unsupported("IS UNKNOWN", "use IS NULL");
            case "DISTINCT" -> throw at.unsupported("IS DISTINCT");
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
                open();
                Syntax inner = expression();
                if (tokens.word(0).equals(",")) {
                    throw at.unsupported("a row of values");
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
                    case WORD -> startingWithWord(word, at);
                    default -> reference(false);
                };
        };
    }

    /** Few words are reserved, so the token after a word says whether it is a column's name. */
    private Syntax startingWithWord(String word, Position at) {
        SqlType type = type(word);
        if (type != null && tokens.peek(1).type() == Token.Type.STRING) {
            tokens.take();
            return made(new Syntax.Cast(prefixed(), type, OptionalInt.empty(), at));
        }
        if (word.equals("INTERVAL") && Literals.startsInterval(tokens)) {
            return Literals.interval(tokens);
        }
        return tokens.isName() && tokens.word(1).equals("(") ? function(word, at) : reference(false);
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
            references.add(new Syntax.Star(table, at));
        } else if (tokens.isName()) {
            Token name = tokens.take();
            references.add(new Syntax.Name(table, name.value(), name.type() == Token.Type.QUOTED_NAME, at));
        } else {
            throw tokens.unexpected("a value");
        }
        return references.getLast();
    }

    private Syntax function(String name, Position at) {
        if (!name.equals("CAST") && !functions.test(name)) {
            throw at.error(
                    ErrorCode.UNDEFINED_FUNCTION,
                    "the function " + Literals.shorten(name) + " is not supported"
                            + (name.equals("ROUND") ? "; CAST(x AS DECIMAL(38, 2)) rounds to 2 places" : ""));
        }
        tokens.take();
        open();
        Syntax call;
        if (name.equals("CAST")) {
            Syntax operand = expression();
            tokens.expect("AS");
            call = castTo(operand, at);
        } else {
            boolean distinct = tokens.acceptDistinct();
            List<Syntax> operands = List.of();
            if (name.equals("COUNT") && !distinct && tokens.accept("*")) {
                operands = List.of(new Syntax.Literal(new Cell.Bool(true), at));
            } else if (!tokens.word(0).equals(")")) {
                operands = tokens.list(this::expression);
            }
            call = made(new Syntax.Call(name, distinct, operands, at));
        }
        if (tokens.word(0).equals("ORDER")) {
            throw tokens.at().unsupported("ORDER BY", "it can only end the query");
        }
        tokens.expect(")");
        return call;
    }

    private void open() {
        if (tokens.word(0).equals("(") && tokens.word(1).equals("SELECT")) {
            throw tokens.at().unsupported("a subquery");
        }
        tokens.expect("(");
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

    private static @Nullable SqlType type(String name) {
        return switch (name) {
            case "INTEGER", "INT", "BIGINT", "SMALLINT", "TINYINT" -> SqlType.INTEGER;
            case "DECIMAL", "NUMERIC", "DEC" -> SqlType.DECIMAL;
            case "BOOLEAN", "BOOL" -> SqlType.BOOLEAN;
            case "DATE" -> SqlType.DATE;
            case "TEXT", "VARCHAR" -> SqlType.TEXT;
            default -> null;
        };
    }

    private Syntax castTo(Syntax operand, Position at) {
        String name = Literals.shorten(tokens.word(0));
        SqlType type = type(name);
        if (type == null) {
            if (Set.of("DOUBLE", "FLOAT", "REAL").contains(name)) {
                throw tokens.at().unsupported("CAST to " + name, "it is not exact, so use DECIMAL");
            }
            throw tokens.isName() ? tokens.at().unsupported("CAST to " + name) : tokens.unexpected("a type");
        }
        tokens.take();
        OptionalInt scale = OptionalInt.empty();
        if (type == SqlType.DECIMAL && tokens.accept("(")) {
            tokens.takeCount("a precision", 100_000);
            scale = OptionalInt.of(tokens.accept(",") ? (int) tokens.takeCount("a scale", Literals.MAX_DIGITS) : 0);
            tokens.expect(")");
        } else if (tokens.word(0).equals("(")) {
            throw tokens.at().unsupported("a length on " + name);
        }
        return made(new Syntax.Cast(operand, type, scale, at));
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
        return syntax;
    }

    private static void checkDepth(int depth, Position at) {
        if (depth > Syntax.MAX_DEPTH) {
            throw at.tooDeep();
        }
    }
}
