package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.expr.Builtin;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reals;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Intervals;
import dev.gyre.sql.query.syntax.Literals;
import dev.gyre.sql.query.syntax.Parser;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.table.Times;
import java.math.BigInteger;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One use of a function or an operator: its arguments, and the checks and conversions of their types. No conversion narrows a
 * value, so none can overflow.
 *
 * @param name what messages call the function
 */
record Invocation(Exprs exprs, String name, List<Typed> arguments, Position at) {
    Typed argument(int index) {
        return arguments.get(index);
    }

    Decimals decimals() {
        return new Decimals(exprs);
    }

    /** An argument that must be a number. */
    Typed number(int index) {
        Typed value = argument(index);
        if (!value.type().isNumber() && value.type() != SqlType.NULL) {
            throw mismatch(name + " needs a number, not " + value.type().phrase()
                    + (value.type() == SqlType.BOOLEAN ? "; use CAST(x AS INTEGER)" : ""));
        }
        return value.type() == SqlType.NULL ? value.as(SqlType.INTEGER) : value;
    }

    /** The same call with other arguments. */
    Invocation with(Typed... others) {
        return new Invocation(exprs, name, List.of(others), at);
    }

    /** The value of some SQL in which a, b, c, d and e are these values. An error names this call. */
    Typed sql(String definition, Typed... values) {
        return Binder.expand(Parser.expression(definition), List.of("a", "b", "c", "d", "e"), with(values));
    }

    /** An argument that must be a number or an interval. */
    Typed amount(int index) {
        return argument(index).type() == SqlType.INTERVAL ? argument(index) : number(index);
    }

    /** An argument that must be a number with no decimal places. */
    Expr integer(int index) {
        Typed value = number(index);
        if (value.scale() > 0) {
            throw mismatch(name + " needs an integer, not a decimal; use CAST(x AS INTEGER)");
        }
        return value.expr();
    }

    /** An argument that must be text. */
    Expr text(int index) {
        Typed value = argument(index);
        if (value.type() != SqlType.TEXT && value.type() != SqlType.NULL) {
            throw mismatch(name + " needs text, not " + value.type().phrase() + "; use CAST(x AS TEXT)");
        }
        return value.expr();
    }

    String constantText(int index, String purpose) {
        if (text(index).payload() instanceof String text) {
            return text;
        }
        throw mismatch(name + " needs a 'quoted' constant for " + purpose);
    }

    int constantCount(int index, String purpose, int largest) {
        if (integer(index).payload() instanceof BigInteger count
                && Range.of(-largest, largest).contains(count)) {
            return count.intValueExact();
        }
        throw mismatch(name + " needs a constant from " + -largest + " to " + largest + " for " + purpose);
    }

    /** A function of these arguments, and of its defaults for those that are left out. */
    Typed builtin(Builtin function) {
        List<Expr> given = new ArrayList<>();
        for (Builtin.Kind kind : function.parameters()) {
            int index = given.size();
            if (index >= arguments.size()) {
                given.add(exprs.constant(function.defaults()
                        .get(index
                                - function.parameters().size()
                                + function.defaults().size())));
            } else {
                given.add(
                        switch (kind) {
                            case TEXT -> text(index);
                            case REAL ->
                                decimals().round(number(index), Reals.PLACES).expr();
                            default -> integer(index);
                        });
            }
        }
        Expr result = exprs.builtin(function.name(), given);
        return switch (function.result()) {
            case TEXT -> new Typed(result, SqlType.TEXT);
            case BOOLEAN -> Typed.bool(result);
            case REAL -> Maths.real(result);
            default -> new Typed(result, SqlType.INTEGER);
        };
    }

    /** An argument that must be a boolean. */
    Expr condition(int index) {
        Typed value = argument(index);
        if (value.type() != SqlType.BOOLEAN && value.type() != SqlType.NULL) {
            throw mismatch(name + " needs a boolean, not " + value.type().phrase()
                    + (value.type().isNumber() ? "; compare it, as in x <> 0" : ""));
        }
        return value.expr();
    }

    /** {@link Op#EQUAL} or {@link Op#LESS}, on values of any one type. */
    Expr compare(Op op, Typed left, Typed right) {
        // A date is after a time if it is after that time's day, whichever the date stands for.
        Typed earlier = op == Op.LESS && right.type() == SqlType.DATE ? read(left, SqlType.DATE) : left;
        List<Typed> both = op == Op.LESS
                ? EnumOrder.comparable(this, List.of(earlier, right)).stream()
                        .map(value -> EnumOrder.key(exprs, value))
                        .toList()
                : unify(List.of(left, right));
        Typed a = both.getFirst();
        Typed b = both.getLast();
        if (a.type() == SqlType.TEXT && (a.expr().sealed() || b.expr().sealed())) {
            return Sealing.compareText(exprs, op, a.expr(), b.expr());
        }
        return a.type() == SqlType.TEXT
                ? new TextComparison(exprs, op, at).of(a.expr(), b.expr())
                : decimals().compare(op, a, b);
    }

    /** The type that quoted constants take among these values. */
    static SqlType leadingType(List<Typed> values) {
        return Stream.of(
                        SqlType.BOOLEAN,
                        SqlType.TIMESTAMPTZ,
                        SqlType.TIMESTAMP,
                        SqlType.DATE,
                        SqlType.INTERVAL,
                        SqlType.DECIMAL,
                        SqlType.INTEGER,
                        SqlType.TEXT)
                .filter(type -> values.stream().anyMatch(value -> value.type() == type))
                .findFirst()
                .orElse(SqlType.NULL);
    }

    /** Values of one type. A quoted constant takes the others' type, and so do 0 and 1 among booleans. */
    List<Typed> unify(List<Typed> values) {
        SqlType wanted = leadingType(values);
        List<Typed> read = values.stream()
                .map(value -> wanted.isTimestamp()
                        ? Calendar.promote(exprs, read(value, wanted), wanted)
                        : readWhole(value, wanted))
                .toList();
        SqlType type = wanted.isNumber() && read.stream().anyMatch(value -> value.type() == SqlType.DECIMAL)
                ? SqlType.DECIMAL
                : wanted;
        for (Typed value : read) {
            boolean bit = value.type() == SqlType.INTEGER
                    && value.expr().isConstant()
                    && value.expr().range().isBoolean();
            boolean fits = value.type() == type
                    || value.type() == SqlType.NULL
                    || (type.isNumber() && value.type().isNumber())
                    || (type.isTimestamp() && value.type().isTimestamp())
                    || (type == SqlType.BOOLEAN && bit);
            if (!fits) {
                throw mismatch(name + " cannot mix " + type.phrase() + " and "
                        + value.type().phrase() + advice(type, value.type()));
            }
        }
        List<String> order = EnumOrder.shared(read);
        return read.stream().map(value -> value.as(type).orderedBy(order)).toList();
    }

    private static String advice(SqlType wanted, SqlType found) {
        if (found == SqlType.TEXT) {
            return "; text is compared with 'quoted' literals";
        }
        if (wanted == SqlType.DATE) {
            return "; write a date as DATE '2024-12-31'";
        }
        return wanted == SqlType.BOOLEAN && found == SqlType.INTEGER
                ? "; write 1 for TRUE, or use CAST(x AS BOOLEAN)"
                : "";
    }

    /** A text constant as what it spells in another type; anything else as it is. */
    Typed read(Typed value, SqlType type) {
        if (!(value.expr().payload() instanceof String text)) {
            return value;
        }
        return switch (type) {
            case INTEGER, DECIMAL -> Typed.of(exprs, Literals.number(text.strip(), at));
            case BOOLEAN -> Typed.of(exprs, Literals.bool(text.strip(), at));
            case DATE -> Typed.of(exprs, Literals.date(text.strip(), at));
            case TIMESTAMP, TIMESTAMPTZ ->
                Typed.of(exprs, Literals.timestamp(text.strip(), type == SqlType.TIMESTAMPTZ, at))
                        .as(type);
            case INTERVAL -> Typed.of(exprs, Intervals.seconds(text, at)).as(type);
            case TEXT, NULL -> value;
        };
    }

    /**
     * The same, if no time of day is lost. PostgreSQL drops it beside a date, but some dates here are timestamps there: one that an
     * interval has moved, and a column of midnights.
     */
    Typed readWhole(Typed value, SqlType type) {
        Typed read = read(value, type);
        if (type == SqlType.DATE
                && value.expr().payload() instanceof String text
                && !Times.parseTyped(text.strip()).local().toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw mismatch("'" + Literals.shorten(text)
                    + "' meets a date, but has a time of day; leave that out, or write TIMESTAMP before it");
        }
        return read;
    }

    GyreException mismatch(String problem) {
        return at.error(ErrorCode.TYPE_MISMATCH, problem);
    }
}
