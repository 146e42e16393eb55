package dev.gyre.sql.query.syntax;

import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.table.Times;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A type as a cast spells it. REAL and its like are exact decimals here.
 *
 * @param size the places of a decimal or of a second, or the length of text
 */
record TypeName(SqlType type, OptionalInt size) {
    static @Nullable SqlType of(String word) {
        return switch (word) {
            case "INTEGER", "INT", "BIGINT", "SMALLINT", "TINYINT", "INT2", "INT4", "INT8" -> SqlType.INTEGER;
            case "DECIMAL", "NUMERIC", "DEC", "REAL", "DOUBLE", "FLOAT", "FLOAT4", "FLOAT8" -> SqlType.DECIMAL;
            case "BOOLEAN", "BOOL" -> SqlType.BOOLEAN;
            case "DATE" -> SqlType.DATE;
            case "TIMESTAMP" -> SqlType.TIMESTAMP;
            case "TIMESTAMPTZ" -> SqlType.TIMESTAMPTZ;
            case "TEXT", "VARCHAR" -> SqlType.TEXT;
            default -> null;
        };
    }

    /** Whether a type comes next, and then a quoted constant. */
    static boolean startsLiteral(Tokens tokens) {
        return of(tokens.word(0)) != null
                && tokens.peek(hasZone(tokens, 1) ? 4 : 1).type() == Token.Type.STRING;
    }

    static TypeName read(Tokens tokens) {
        String name = Literals.shorten(tokens.word(0));
        SqlType type = name.equals("INTERVAL") ? SqlType.INTERVAL : of(name);
        if (name.equals("CHARACTER") && tokens.word(1).equals("VARYING")) {
            tokens.take();
            name = "VARCHAR";
            type = SqlType.TEXT;
        }
        if (type == null) {
            throw tokens.isName() ? tokens.at().unsupported("CAST to " + name) : tokens.unexpected("a type");
        }
        tokens.take();
        if (name.equals("DOUBLE")) {
            tokens.accept("PRECISION");
        }
        OptionalInt size = OptionalInt.empty();
        if (tokens.word(0).equals("(")) {
            Position at = tokens.take().at();
            size = switch (name) {
                case "DECIMAL", "NUMERIC", "DEC" -> {
                    tokens.takeCount("a precision", 100_000);
                    yield OptionalInt.of(
                            tokens.accept(",") ? (int) tokens.takeCount("a scale", Literals.MAX_DIGITS) : 0);
                }
                case "TIMESTAMP", "TIMESTAMPTZ" ->
                    OptionalInt.of((int) tokens.takeCount("a precision", Times.MAX_SCALE));
                case "VARCHAR" -> OptionalInt.of((int) tokens.takeCount("a length", Integer.MAX_VALUE));
                default -> throw at.unsupported("a length on " + name);
            };
            tokens.expect(")");
        }
        if (type == SqlType.TIMESTAMP && hasZone(tokens, 0)) {
            type = tokens.take().word().equals("WITH") ? SqlType.TIMESTAMPTZ : type;
            tokens.take();
            tokens.take();
        }
        return new TypeName(type, size);
    }

    private static boolean hasZone(Tokens tokens, int ahead) {
        return tokens.word(ahead).matches("WITH(OUT)?")
                && tokens.word(ahead + 1).equals("TIME")
                && tokens.word(ahead + 2).equals("ZONE");
    }

    Syntax cast(Syntax operand, Position at) {
        Syntax interval = type == SqlType.INTERVAL ? Intervals.cast(operand, at) : null;
        return interval != null ? interval : new Syntax.Cast(operand, type, size, at);
    }
}
