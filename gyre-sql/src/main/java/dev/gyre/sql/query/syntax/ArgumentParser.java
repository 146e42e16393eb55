package dev.gyre.sql.query.syntax;

import dev.gyre.sql.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * Reads a call's arguments, from after its opening parenthesis to after its closing one. Where SQL has words between them, as
 * in {@code SUBSTRING(x FROM 2)}, it gives the plain call that the table of functions has.
 *
 * @param expression reads any expression
 * @param operand reads one that ends before any comparison
 */
record ArgumentParser(Tokens tokens, Supplier<Syntax> expression, Supplier<Syntax> operand, Syntax today, Position at) {
    Syntax call(String name) {
        if (name.equals("CAST") || name.equals("TRY_CAST")) {
            return cast(name);
        }
        boolean distinct = tokens.acceptDistinct();
        String called = name;
        List<Syntax> operands = new ArrayList<>();
        if (name.equals("COUNT") && !distinct && tokens.accept("*")) {
            operands.add(literal(new Cell.Bool(true)));
        } else if (!tokens.word(0).equals(")")) {
            switch (name) {
                case "EXTRACT" -> extract(operands);
                case "POSITION" -> {
                    operands.add(operand.get());
                    tokens.expect("IN");
                    operands.add(expression.get());
                }
                case "SUBSTRING" -> substring(operands);
                case "TRIM" -> called = trim(operands);
                case "STRING_AGG" -> list(operands);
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

    private void substring(List<Syntax> operands) {
        operands.addAll(tokens.list(expression));
        if (operands.size() == 1 && tokens.word(0).matches("FROM|FOR")) {
            operands.add(tokens.accept("FROM") ? expression.get() : literal(new Cell.Int(1)));
            if (tokens.accept("FOR")) {
                operands.add(expression.get());
            }
        }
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

    /** The text, the separator, and whether the order descends. */
    private void list(List<Syntax> operands) {
        int start = tokens.mark();
        operands.add(expression.get());
        String listed = tokens.textSince(start);
        tokens.expect(",");
        operands.add(expression.get());
        if (tokens.accept("ORDER")) {
            tokens.expect("BY");
            start = tokens.mark();
            Syntax key = expression.get();
            if (!tokens.textSince(start).equalsIgnoreCase(listed)) {
                throw key.at()
                        .unsupported(
                                "STRING_AGG in the order of another value", "it lists its texts in their own order");
            }
        }
        operands.add(descending());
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
