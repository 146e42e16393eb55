package dev.gyre.sql.query.expr;

import static dev.gyre.sql.query.expr.Builtin.Kind.BOOLEAN;
import static dev.gyre.sql.query.expr.Builtin.Kind.BOUNDED;
import static dev.gyre.sql.query.expr.Builtin.Kind.INTEGER;
import static dev.gyre.sql.query.expr.Builtin.Kind.MEMBER;
import static dev.gyre.sql.query.expr.Builtin.Kind.REAL;
import static dev.gyre.sql.query.expr.Builtin.Kind.TEXT;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every {@link Builtin}, one row each: its name, its result, its body and its parameters. A row in upper case is a SQL function. */
public final class Builtins {
    private static final BigInteger ALL = BigInteger.ONE.shiftLeft(62);

    private static final Map<String, Builtin> TABLE = Stream.of(
                    row("LOWER", TEXT, a -> Texts.map(a.text(0), Character::toLowerCase), TEXT),
                    row("UPPER", TEXT, a -> Texts.map(a.text(0), Character::toUpperCase), TEXT),
                    row("INITCAP", TEXT, a -> Texts.capitalize(a.text(0)), TEXT),
                    row("LENGTH", INTEGER, a -> Texts.length(a.text(0)), TEXT),
                    row("OCTET_LENGTH", INTEGER, a -> a.text(0).getBytes(StandardCharsets.UTF_8).length, TEXT),
                    row(
                            "ASCII",
                            INTEGER,
                            a -> a.text(0).codePoints().findFirst().orElse(0),
                            TEXT),
                    row("CHR", TEXT, a -> Texts.character(a.count(0)), INTEGER),
                    row(
                                    "SUBSTRING",
                                    TEXT,
                                    a -> Texts.slice(a.text(0), a.count(1) - 1, a.count(1) - 1 + a.count(2)),
                                    TEXT,
                                    INTEGER,
                                    INTEGER)
                            .orElse(ALL),
                    row(
                            "LEFT",
                            TEXT,
                            a -> Texts.slice(a.text(0), 0, a.count(1) + (a.count(1) < 0 ? Texts.length(a.text(0)) : 0)),
                            TEXT,
                            INTEGER),
                    row(
                            "RIGHT",
                            TEXT,
                            a -> Texts.slice(
                                    a.text(0),
                                    (a.count(1) < 0 ? 0 : Texts.length(a.text(0))) - a.count(1),
                                    Long.MAX_VALUE),
                            TEXT,
                            INTEGER),
                    row("BTRIM", TEXT, a -> Texts.trim(a.text(0), a.text(1), true, true), TEXT, TEXT)
                            .orElse(" "),
                    row("LTRIM", TEXT, a -> Texts.trim(a.text(0), a.text(1), true, false), TEXT, TEXT)
                            .orElse(" "),
                    row("RTRIM", TEXT, a -> Texts.trim(a.text(0), a.text(1), false, true), TEXT, TEXT)
                            .orElse(" "),
                    row("LPAD", TEXT, a -> Texts.pad(a.text(0), a.count(1), a.text(2), true), TEXT, INTEGER, TEXT)
                            .orElse(" "),
                    row("RPAD", TEXT, a -> Texts.pad(a.text(0), a.count(1), a.text(2), false), TEXT, INTEGER, TEXT)
                            .orElse(" "),
                    row(
                            "REPLACE",
                            TEXT,
                            a -> Texts.join(Texts.split(a.text(0), a.text(1)), a.text(2)),
                            TEXT,
                            TEXT,
                            TEXT),
                    row("TRANSLATE", TEXT, a -> Texts.translate(a.text(0), a.text(1), a.text(2)), TEXT, TEXT, TEXT),
                    row("REPEAT", TEXT, a -> Texts.repeat(a.text(0), a.count(1)), TEXT, INTEGER),
                    row(
                            "REVERSE",
                            TEXT,
                            a -> new StringBuilder(a.text(0)).reverse().toString(),
                            TEXT),
                    row("STRPOS", INTEGER, a -> Texts.position(a.text(0), a.text(1)), TEXT, TEXT),
                    row("STARTS_WITH", BOOLEAN, a -> a.text(0).startsWith(a.text(1)), TEXT, TEXT),
                    row("ENDS_WITH", BOOLEAN, a -> a.text(0).endsWith(a.text(1)), TEXT, TEXT),
                    row("SPLIT_PART", TEXT, a -> Texts.part(a.text(0), a.text(1), a.count(2)), TEXT, TEXT, INTEGER),
                    row("GCD", BOUNDED, a -> a.number(0).gcd(a.number(1)), INTEGER, INTEGER),
                    row("LN", REAL, a -> Reals.ln(a.number(0)), REAL),
                    row("EXP", REAL, a -> Reals.exp(a.number(0)), REAL),
                    // What the planner's functions are made of.
                    row("log", REAL, a -> Reals.log(a.number(0), a.number(1)), REAL, REAL),
                    row("power", REAL, a -> Reals.power(a.number(0), a.number(1)), REAL, REAL),
                    row(
                            "root",
                            BOUNDED,
                            a -> a.number(0).signum() < 0 ? null : a.number(0).sqrt()),
                    row("place", INTEGER, a -> Labels.placeIn(a.text(0), a.text(1))),
                    row("concat", TEXT, a -> a.text(0) + a.text(1)),
                    row("from base64", BOUNDED, a -> Texts.fromBase64(a.text(0), a.count(1), a.count(2))),
                    row("to base64", TEXT, a -> Texts.toBase64(a.number(0), a.count(1))),
                    row(
                            "like",
                            BOOLEAN,
                            a -> LikePattern.of(a.text(1), a.text(2)).matches(a.text(0))),
                    row("matches", BOOLEAN, a -> Regex.of(a.text(1)).isIn(a.text(0))),
                    row("first match", MEMBER, a -> Regex.of(a.text(1)).first(a.text(0), Values.isTrue(a.any(2)))),
                    row("replace first", TEXT, a -> Regex.of(a.text(1)).replace(a.text(0), a.text(2), false)),
                    row("replace all", TEXT, a -> Regex.of(a.text(1)).replace(a.text(0), a.text(2), true)),
                    row("spell", TEXT, a -> Spellings.spell(a.any(0), a.text(1), a.count(2))),
                    row("read", BOUNDED, a -> Spellings.read(a.text(0), a.text(1), a.number(2))),
                    row("format", TEXT, a -> Spellings.format(a.number(0), a.text(1))),
                    row("to zone", REAL, a -> Zones.clock(a.number(0), a.text(1))),
                    row("from zone", REAL, a -> Zones.instant(a.number(0), a.text(1))),
                    row("weigh", MEMBER, a -> Distribution.of(a.any(0), a.number(1))),
                    row("nth", MEMBER, a -> Distribution.of(a.any(0)).nth(a.number(1))),
                    row("mode", MEMBER, a -> Distribution.of(a.any(0)).mode()),
                    row("order key", TEXT, a -> OrderKeys.of(a.any(0), Values.isTrue(a.any(1)))),
                    row("keyed list", TEXT, a -> Distribution.of(a.any(0)).join(a.text(1), false, OrderKeys::after)),
                    row(
                            "list",
                            TEXT,
                            a -> Distribution.of(a.any(0)).join(a.text(1), Values.isTrue(a.any(2)), text -> text)))
            .collect(Collectors.toUnmodifiableMap(Builtin::name, row -> row));

    private Builtins() {}

    private static Builtin row(
            String name,
            Builtin.Kind result,
            Function<Builtin.Arguments, @Nullable Object> body,
            Builtin.Kind... parameters) {
        return new Builtin(name, result, List.of(parameters), List.of(), body);
    }

    public static Collection<Builtin> all() {
        return TABLE.values();
    }

    public static Builtin named(String name) {
        Builtin row = TABLE.get(name);
        if (row == null) {
            throw Values.damaged("a function that this release lacks");
        }
        return row;
    }
}
