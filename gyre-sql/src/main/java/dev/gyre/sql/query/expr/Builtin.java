package dev.gyre.sql.query.expr;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A function of clear values, written in Java. The key holder computes it, and so does the server on clear columns. It is
 * NULL if an argument is.
 *
 * @param name in upper case if SQL may call it. Result files hold these names
 * @param defaults the values of the last parameters, where a call leaves them out
 * @param body gives text, a truth value or a whole number of any class, or null for NULL
 */
public record Builtin(
        String name,
        Kind result,
        List<Kind> parameters,
        List<Object> defaults,
        Function<Arguments, @Nullable Object> body) {
    /** The most characters in a text that is computed. */
    public static final int MAX_TEXT = 1 << 18;

    /** The most times that one call compares a character with an item of a pattern. */
    private static final int MAX_SEARCH = 1 << 24;

    /** What a parameter takes, or what a function gives. */
    public enum Kind {
        TEXT,
        BOOLEAN,
        /** As a result: a count of characters, or a code point. */
        INTEGER,
        /** A number times {@link Reals#UNIT}. As a result, it may be NULL. */
        REAL,
        /** As a result: any whole number up to the size of the first argument, or of the last. It may be NULL. */
        BOUNDED,
        /** As a result: a value like its first argument, or a {@link Distribution} of such values. It may be NULL. */
        MEMBER
    }

    /** The arguments of one call, of which none is NULL. */
    public record Arguments(List<@Nullable Object> values) {
        Object any(int index) {
            return Objects.requireNonNull(values.get(index));
        }

        String text(int index) {
            return Values.text(values.get(index));
        }

        BigInteger number(int index) {
            return Values.number(values.get(index));
        }

        /** A count or a place. One that is far beyond any text is brought nearer. */
        long count(int index) {
            return number(index)
                    .max(BigInteger.valueOf(-(1L << 60)))
                    .min(BigInteger.valueOf(1L << 60))
                    .longValue();
        }
    }

    /** Whether it is NULL only if an argument is. */
    public boolean isTotal() {
        return result == Kind.TEXT || result == Kind.BOOLEAN || result == Kind.INTEGER;
    }

    Builtin orElse(Object... values) {
        return new Builtin(name, result, parameters, List.of(values), body);
    }

    @Nullable
    Object apply(List<@Nullable Object> arguments) {
        return switch (body.apply(new Arguments(arguments))) {
            case null -> null;
            case Boolean truth -> Values.of(truth);
            case Integer count -> BigInteger.valueOf(count);
            case String text -> {
                checkLength(text.length());
                yield text;
            }
            case Object value -> value;
        };
    }

    static void checkLength(long characters) {
        if (characters > MAX_TEXT) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "the query computes a text of more than " + MAX_TEXT + " characters, the limit");
        }
    }

    static void checkSearch(long steps) {
        if (steps > MAX_SEARCH) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "a pattern takes more than " + MAX_SEARCH + " steps on one text, the limit; shorten either");
        }
    }

    Expr.Traits traits(List<Expr> arguments) {
        Range range = switch (result) {
            case TEXT, BOOLEAN -> Range.BOOLEAN;
            case INTEGER -> Range.of(0, Character.MAX_CODE_POINT);
            case REAL -> new Range(Reals.MAX.negate(), Reals.MAX);
            case MEMBER -> arguments.getFirst().range();
            case BOUNDED -> {
                BigInteger most = arguments
                        .getFirst()
                        .range()
                        .hull(arguments.getLast().range())
                        .hull(Range.BOOLEAN)
                        .abs()
                        .max();
                yield new Range(most.negate(), most);
            }
        };
        return new Expr.Traits(
                range,
                !isTotal() || arguments.stream().anyMatch(Expr::nullable),
                result == Kind.TEXT
                        || (result == Kind.MEMBER && arguments.getFirst().text()),
                arguments.stream().anyMatch(Expr::secret));
    }
}
