package dev.gyre.sql.csv;

import dev.gyre.GyreException;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Times;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the user says of a column. A part that is null is to be inferred from the data. */
record Declaration(
        @Nullable TypeKind kind,
        @Nullable ColumnType type,
        @Nullable Boolean nullable,
        boolean clear,
        boolean fingerprint) {
    static final Declaration NONE = new Declaration(null, null, null, false, false);

    private static final String FORMS =
            "integer, uintN, intN, decimal, decimal(DIGITS,PLACES), boolean, date, timestamp,"
                    + " timestamptz, text, text(DISTINCT_VALUES), varchar(BYTES) or enum('a', 'b'), then optionally \"null\" or \"not null\"";
    private static final Pattern FORM =
            Pattern.compile("(?<name>[a-z]+\\d{0,3}) ?(?:\\( ?(?<first>\\w{1,9}) ?(?:, ?(?<second>\\d{1,3}) ?)?\\))?"
                    + "(?<nulls> null| not null)?(?<clear> clear)?(?<fingerprint> fingerprint)?");
    private static final Pattern ENUM = Pattern.compile("(?is)enum\\s*\\((?<list>.*)\\)(?<rest>[^)]*)");
    private static final Pattern LABEL = Pattern.compile("\\G\\s*'((?:[^']++|'')*+)'\\s*(?:,(?!\\s*\\z)|\\z)");
    private static final Pattern WIDTH = Pattern.compile("(u?)int(\\d{1,3})");

    /** Fixes all of an existing column. */
    static Declaration of(Column column) {
        return new Declaration(
                TypeKind.of(column.type()), column.type(), column.nullable(), column.clear(), column.fingerprint());
    }

    /** Reads a type as options and schema files spell it; {@code where} starts any message. */
    static Declaration parse(String text, String where) {
        Matcher listed = ENUM.matcher(text.strip());
        boolean isEnum = listed.matches();
        Matcher form = FORM.matcher((isEnum ? "enum" + listed.group("rest") : text)
                .strip()
                .replaceAll("\\s+", " ")
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^timestamp(.*) with time zone", "timestamptz$1")
                .replace(" without time zone", ""));
        try {
            if (!form.matches()) {
                throw new IllegalArgumentException("use " + FORMS);
            }
            String nulls = form.group("nulls");
            Declaration bare = isEnum
                    ? fixed(labels(listed.group("list")))
                    : bare(form.group("name"), form.group("first"), form.group("second"));
            return new Declaration(
                    bare.kind,
                    bare.type,
                    nulls == null ? null : nulls.equals(" null"),
                    form.group("clear") != null,
                    form.group("fingerprint") != null);
        } catch (IllegalArgumentException e) {
            throw new GyreException(where + ": " + Cells.quote(text) + " is not a type; " + e.getMessage(), e);
        }
    }

    private static ColumnType labels(String list) {
        List<MatchResult> labels = LABEL.matcher(list).results().toList();
        if (labels.isEmpty() || labels.getLast().end() < list.length()) {
            throw new IllegalArgumentException("an enum lists its texts in single quotes, as in enum('a', 'b')");
        }
        return new ColumnType.Enumerated(
                labels.stream().map(label -> label.group(1).replace("''", "'")).toList());
    }

    private static Declaration bare(String name, @Nullable String first, @Nullable String second) {
        if (first == null) {
            return switch (name) {
                case "integer", "int" -> open(TypeKind.INTEGER);
                case "decimal", "numeric" -> open(TypeKind.DECIMAL);
                case "date" -> open(TypeKind.DATE);
                case "timestamp", "datetime" -> open(TypeKind.TIMESTAMP);
                case "timestamptz" -> open(TypeKind.TIMESTAMPTZ);
                case "text" -> open(TypeKind.TEXT);
                case "boolean", "bool" -> fixed(new ColumnType.Bool());
                case "smallint" -> fixed(new ColumnType.Int(new Width(16, true)));
                case "bigint" -> fixed(new ColumnType.Int(new Width(64, true)));
                default -> fixed(new ColumnType.Int(width(name)));
            };
        }
        boolean counted = first.chars().allMatch(Character::isDigit);
        if (name.equals("decimal") || name.equals("numeric")) {
            int scale = second == null ? 0 : Integer.parseInt(second);
            if (scale > Limits.SCALE || (counted && scale > Integer.parseInt(first))) {
                throw new IllegalArgumentException("the places are at most the digits, and at most " + Limits.SCALE);
            }
            return fixed(new ColumnType.Decimal(counted ? digits(Integer.parseInt(first)) : width(first), scale));
        }
        if (name.matches("timestamp(tz)?") && counted == (second == null)) {
            int scale = Integer.parseInt(second == null ? first : second);
            return fixed(new ColumnType.Timestamp(
                    counted ? Sizing.anyTime(Math.min(scale, Times.MAX_SCALE)) : width(first),
                    scale,
                    name.endsWith("tz")));
        }
        if (name.equals("varchar") && second == null && counted) {
            return fixed(new ColumnType.Varchar(Integer.parseInt(first)));
        }
        if (name.equals("date") && second == null) {
            return fixed(new ColumnType.Date(width(first)));
        }
        if (name.equals("text") && second == null && counted) {
            if (Integer.parseInt(first) > Limits.DICTIONARY_WORDS) {
                throw new IllegalArgumentException("the limit is " + Limits.DICTIONARY_WORDS + " distinct values");
            }
            return fixed(ColumnType.Text.holding(Integer.parseInt(first)));
        }
        throw new IllegalArgumentException("use " + FORMS);
    }

    private static Width width(String text) {
        Matcher width = WIDTH.matcher(text);
        if (!width.matches()) {
            throw new IllegalArgumentException("use " + FORMS);
        }
        int bits = Integer.parseInt(width.group(2));
        if (bits < 1 || bits > Limits.COLUMN_BITS) {
            throw new IllegalArgumentException("a column has 1 to " + Limits.COLUMN_BITS + " bits");
        }
        return new Width(bits, width.group(1).isEmpty());
    }

    private static Width digits(int digits) {
        if (digits < 1 || digits > Limits.SCALE) {
            throw new IllegalArgumentException("a decimal has 1 to " + Limits.SCALE + " digits");
        }
        BigInteger largest = BigInteger.TEN.pow(digits).subtract(BigInteger.ONE);
        return Width.covering(largest.negate(), largest);
    }

    private static Declaration open(TypeKind kind) {
        return new Declaration(kind, null, null, false, false);
    }

    private static Declaration fixed(ColumnType type) {
        return new Declaration(TypeKind.of(type), type, null, false, false);
    }

    /** A schema leaves nothing to the data: what it does not say takes a fixed default. */
    Declaration completed(String where) {
        ColumnType complete = type != null
                ? type
                : switch (Objects.requireNonNull(kind)) {
                    case INTEGER -> new ColumnType.Int(new Width(32, true));
                    case DATE -> new ColumnType.Date(new Width(24, true));
                    case TIMESTAMP, TIMESTAMPTZ ->
                        new ColumnType.Timestamp(Sizing.anyTime(6), 6, kind == TypeKind.TIMESTAMPTZ);
                    case TEXT -> new ColumnType.Text(8);
                    case BOOLEAN -> new ColumnType.Bool();
                    case DECIMAL ->
                        throw new GyreException(where + ": in a schema a decimal needs its digits and places, as in"
                                + " decimal(12,2)");
                };
        return new Declaration(kind, complete, nullable == null || nullable, clear, fingerprint);
    }

    /** A column that shows the server what this says. Clear text needs no dictionary and no length. */
    Column column(String name, ColumnType held, boolean holdsNull) {
        boolean plainText = clear && (held instanceof ColumnType.Text || held instanceof ColumnType.Varchar);
        return new Column(
                name, plainText ? new ColumnType.Text(Limits.CODE_BITS) : held, holdsNull, clear, fingerprint);
    }

    /** Whether all that this says is true of a column that is fully declared. */
    boolean allows(Declaration column) {
        return kind == column.kind
                && (type == null || type.equals(column.type) || (kind == TypeKind.TEXT && column.clear))
                && (nullable == null || nullable.equals(column.nullable))
                && (!clear || column.clear)
                && (!fingerprint || column.fingerprint);
    }

    /** The same, and showing the server one thing more. */
    Declaration showing(Exposure exposure) {
        return new Declaration(
                kind,
                type,
                nullable,
                clear || exposure == Exposure.CLEAR,
                fingerprint || exposure == Exposure.FINGERPRINT);
    }
}
