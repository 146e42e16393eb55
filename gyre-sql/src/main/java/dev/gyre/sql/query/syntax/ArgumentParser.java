package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Reads a call's arguments, from after its opening parenthesis to after its closing one. Where SQL has words between them, as
 * in {@code SUBSTRING(x FROM 2)}, it gives the plain call that the table of functions has.
 *
 * @param expression reads any expression
 * @param operand reads one that ends before any comparison
 */
record ArgumentParser(
        Tokens tokens,
        Supplier<Syntax> expression,
        Supplier<Syntax> operand,
        Supplier<List<Select.Sort>> orderBy,
        Syntax today,
        Position at) {
    Syntax call(String name) {
        if (name.equals("CAST") || name.equals("TRY_CAST")) {
            return cast(name);
        }
        boolean distinct = tokens.acceptDistinct();
        String called = name;
        List<Syntax> operands = new ArrayList<>();
        if (name.equals("COUNT") && !distinct && tokens.accept("*")) {
            operands.add(literal(new Cell.Bool(true)));
        } else if (name.equals("COUNT") && distinct && tokens.opensList() && !tokens.opensQuery(0)) {
            operands.add(new Syntax.Call("a row", false, tokens.enclosed(expression), at));
        } else if (!tokens.word(0).equals(")")) {
            switch (name) {
                case "EXTRACT" -> extract(operands);
                case "POSITION" -> {
                    operands.add(operand.get());
                    tokens.expect("IN");
                    operands.add(expression.get());
                }
                case "SUBSTRING" -> called = substring(operands);
                case "TRIM" -> called = trim(operands);
                case "STRING_AGG" -> list(operands, distinct);
                default -> operands.addAll(tokens.list(expression));
            }
        }
        if (tokens.word(0).equals("ORDER")) {
            throw tokens.at().unsupported("ORDER BY", "of the aggregates, only STRING_AGG takes it");
        }
        tokens.expect(")");
        if (name.startsWith("PERCENTILE_") || (name.equals("MODE") && operands.isEmpty())) {
            withinGroup(name, operands);
        }
        if (name.matches("EXTRACT|DATE_PART")
                && operands.size() == 2
                && operands.getLast() instanceof Syntax.Call age
                && age.name().equals("AGE")) {
            called = "EXTRACT from AGE";
            operands.removeLast();
            if (age.operands().size() == 1) {
                operands.add(today);
            }
            operands.addAll(age.operands());
        }
        return new Syntax.Call(called, distinct, operands, at);
    }

    private Syntax cast(String name) {
        Syntax value = expression.get();
        tokens.expect("AS");
        TypeName type = TypeName.read(tokens);
        tokens.expect(")");
        return name.equals("CAST")
                ? type.cast(value, at)
                : new Syntax.Call(
                        name,
                        false,
                        List.of(
                                value,
                                type.cast(literal(Cell.NULL), at),
                                literal(new Cell.Int(type.size().orElse(-1)))),
                        at);
    }

    private void extract(List<Syntax> operands) {
        if (tokens.word(1).equals("FROM")) {
            operands.add(literal(new Cell.Text(tokens.take().value().toUpperCase(Locale.ROOT))));
            tokens.take();
        }
        operands.addAll(tokens.list(expression));
    }

    /** Returns the function's name. */
    private String substring(List<Syntax> operands) {
        operands.addAll(tokens.list(expression));
        if (operands.size() == 1 && tokens.word(0).matches("FROM|FOR")) {
            operands.add(tokens.accept("FROM") ? expression.get() : literal(new Cell.Int(1)));
            if (tokens.accept("FOR")) {
                operands.add(expression.get());
            }
        }
        return operands.size() == 2 && operands.getLast() instanceof Syntax.Literal(Cell.Text _, Position _)
                ? "SUBSTRING of a pattern"
                : "SUBSTRING";
    }

    /** {@code TRIM([LEADING | TRAILING | BOTH] [characters] FROM text)}. Returns the function's name. */
    private String trim(List<Syntax> operands) {
        String side = tokens.word(0).matches("LEADING|TRAILING|BOTH")
                        && !tokens.word(1).matches("[,)]")
                ? tokens.take().word()
                : "";
        if (!tokens.word(0).equals("FROM")) {
            operands.addAll(tokens.list(expression));
        }
        if (tokens.accept("FROM")) {
            operands.addFirst(expression.get());
        }
        return side.equals("LEADING") ? "LTRIM" : side.equals("TRAILING") ? "RTRIM" : "TRIM";
    }

    /** The text and the separator; then each key of the order, whether it descends, and whether its NULLs come first. */
    private void list(List<Syntax> operands, boolean distinct) {
        int start = tokens.mark();
        operands.add(expression.get());
        String listed = "ORDER BY " + tokens.textSince(start);
        tokens.expect(",");
        operands.add(expression.get());
        start = tokens.mark();
        List<Select.Sort> sorts = orderBy.get();
        if (distinct
                && !sorts.isEmpty()
                && !tokens.textSince(start).matches("(?i)" + Pattern.quote(listed) + "( ASC| DESC)?( NULLS \\w+)?")) {
            throw sorts.getFirst()
                    .value()
                    .at()
                    .error(
                            ErrorCode.GROUPING_ERROR,
                            "with DISTINCT, STRING_AGG can only be in the order of what it lists");
        }
        for (Select.Sort sort : sorts) {
            operands.addAll(List.of(
                    sort.value(),
                    literal(new Cell.Bool(sort.descending())),
                    literal(new Cell.Bool(sort.nullsFirst()))));
        }
    }

    /** The ordered value goes first. After a percentile's fraction goes whether the order descends. */
    private void withinGroup(String name, List<Syntax> operands) {
        if (operands.size() > 1 || (operands.isEmpty() && !name.equals("MODE"))) {
            throw at.syntaxError("write " + name + "(0.5) WITHIN GROUP (ORDER BY x)");
        }
        List.of("WITHIN", "GROUP", "(", "ORDER", "BY").forEach(tokens::expect);
        operands.addFirst(expression.get());
        if (name.equals("MODE")) {
            tokens.accept("ASC");
        } else {
            operands.add(descending());
        }
        tokens.expect(")");
    }

    private Syntax descending() {
        return literal(new Cell.Bool(!tokens.accept("ASC") && tokens.accept("DESC")));
    }

    private Syntax literal(Cell value) {
        return new Syntax.Literal(value, at);
    }
}
