package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.Remedy.Setting;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.CsvOptions.DecimalMark;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Settles each column's spelling and type from the profiles of all, and refuses to guess where it would matter. */
final class Inference {
    private final Sheet sheet;
    private final CsvOptions options;
    private final Sizing sizing;

    /** The conventions that some column can only be read in: a file is taken to be written in one locale. */
    private final Set<Enum<?>> proven;

    Inference(Sheet sheet, List<ColumnProfile> profiles, CsvOptions options) {
        this.sheet = sheet;
        this.options = options;
        this.sizing = Sizing.of(options);
        this.proven = profiles.stream()
                .filter(profile -> profile.values > 0)
                .map(this::fitting)
                .filter(fitting -> fitting.size() == 1)
                .<Enum<?>>map(fitting -> fitting.getFirst().spelling.convention())
                .collect(Collectors.toSet());
    }

    /** Text comes back with the widest code, since only counting its distinct values gives the right one. */
    CsvField field(ColumnProfile profile) {
        Declaration declared = profile.declaration;
        Tally tally = choose(profile);
        boolean nulls = profile.hasEmpty || (tally != null && (profile.hasMarker || tally.hasNull));
        ColumnType text =
                declared.type() == null || (declared.clear() && !(declared.type() instanceof ColumnType.Enumerated))
                        ? new ColumnType.Text(Limits.CODE_BITS)
                        : declared.type();
        Column column = new Column(
                profile.name,
                tally == null ? text : type(profile, tally),
                Objects.requireNonNullElse(declared.nullable(), sizing.nullable(nulls)),
                declared.clear(),
                declared.fingerprint());
        if (tally == null) {
            return new CsvField(profile.position, column, null, declared, false);
        }
        checkYearFirst(profile, tally);
        checkCentury(profile, tally);
        if (tally.timed != null && profile.spansFit && declared.kind() == null) {
            throw refusal(
                    profile,
                    tally.timed,
                    "could end in an offset from UTC or in a second time, as could all in its column",
                    type(profile, "read offsets", TypeKind.TIMESTAMPTZ),
                    type(profile, "take the column for text", TypeKind.TEXT));
        }
        if (profile.values == 0 && profile.hasEmpty && declared.kind() == null) {
            note(profile, "it has no values, so it is an integer");
        }
        if (tally.timed != null && declared.kind() == TypeKind.DATE) {
            note(profile, "as declared, it holds days without their times");
        }
        if (!tally.unit.isEmpty()) {
            note(profile, "its numbers are in " + tally.unit + ", and are stored without the sign");
        }
        boolean mayBeCodes = declared.kind() == null && tally.unit.isEmpty() && tally.leastScale < tally.scale;
        return new CsvField(profile.position, column, tally.spelling, declared, mayBeCodes);
    }

    /** The spellings that fit every cell: none, one, or two of the same kind. Without values, all do. */
    private List<Tally> fitting(ColumnProfile profile) {
        // Between commas, 192.168.100.200 is no number unless the column has a decimal comma to show.
        boolean commaUnlikely = sheet.separator() == ','
                && !profile.hasComma
                && profile.tallies().stream()
                        .anyMatch(tally -> tally.failed > 0 && tally.spelling.convention() == DecimalMark.POINT);
        return profile.tallies().stream()
                .filter(tally -> tally.failed == 0)
                .filter(tally -> !(commaUnlikely && tally.spelling.convention() == DecimalMark.COMMA))
                .toList();
    }

    /** The column's spelling, or null for text. */
    private @Nullable Tally choose(ColumnProfile profile) {
        List<Tally> fitting = fitting(profile);
        if (fitting.isEmpty()) {
            requireText(profile);
            return null;
        }
        Tally first = fitting.getFirst();
        if (profile.declaration.kind() == null && isTextAfterAll(profile, first)) {
            return null;
        }
        if (fitting.size() == 1 || profile.ambiguous == null) {
            return first;
        }
        List<Tally> likely = fitting.stream()
                .filter(tally -> proven.contains(tally.spelling.convention()))
                .toList();
        return likely.size() == 1 ? likely.getFirst() : settle(profile, profile.ambiguous, fitting, likely.isEmpty());
    }

    /** Whether an undeclared column is text though one spelling fits all its values. */
    private boolean isTextAfterAll(ColumnProfile profile, Tally tally) {
        if (profile.values == 0) {
            return profile.hasMarker;
        }
        if (tally.spelling instanceof Spelling.Truth) {
            // NO and NA are also countries, and "none" is a third answer beside yes and no.
            Set<String> words = profile.truths.stream().map(Names::fold).collect(Collectors.toSet());
            return !words.contains("true")
                    && !words.contains("false")
                    && (profile.hasNone
                            || (profile.hasMarker && words.size() == 1)
                            || profile.truths.equals(Set.of("NO")));
        }
        return false;
    }

    /** No cell tells two spellings apart. Between commas, 1.500 is as the format has it, and so is 1,200 beside 950. */
    private Tally settle(ColumnProfile profile, Tally.Example example, List<Tally> both, boolean noEvidence) {
        Tally first = both.getFirst();
        boolean numeric = first.spelling instanceof Spelling.Numeric;
        // Decimals are written with all their places or with no zero at the end, and money has fewer than three.
        boolean money = !first.unit.isEmpty() && !first.unit.equals("%");
        boolean thousands = noEvidence && (money || (profile.hasCommaless && profile.hasCommaAndZero));
        if (numeric && sheet.separator() == ',' && (!profile.hasComma || thousands)) {
            return first;
        }
        List<String> values = both.stream()
                .map(tally -> Objects.requireNonNull(tally.spelling.read(example.cell())))
                .map(reading -> reading.value() instanceof Cell.Null
                        ? "NULL"
                        : reading.value().toString())
                .toList();
        Remedy[] remedies = new Remedy[2];
        Arrays.setAll(
                remedies,
                i -> Remedy.of(
                        "read it as " + values.get(i),
                        numeric ? Setting.DECIMAL_MARK : Setting.DATE_ORDER,
                        both.get(i).spelling.convention().name().toLowerCase(Locale.ROOT)));
        throw refusal(profile, example, "could be " + String.join(" or ", values), remedies);
    }

    /**
     * No spelling fits. Refuses unless the column is text by declaration or by its looks: numbers or dates that became
     * text would be compared in the wrong order.
     */
    private void requireText(ColumnProfile profile) {
        Tally.Example period = profile.periods.disorder(profile.values);
        if (period != null) {
            throw refusal(
                    profile,
                    period,
                    "is a time with no full date, for which there is no type, and as text the column would be out of"
                            + " order; write its cells as 09:05 or 2024-01",
                    type(profile, "take it for text", TypeKind.TEXT));
        }
        TypeKind declared = profile.declaration.kind();
        long words = profile.count(CellShape.WORD);
        long codes = profile.count(CellShape.CODE);
        long numbers = profile.count(CellShape.NUMBER);
        long dates = profile.count(CellShape.DATE);
        boolean mostlyDates = dates > 0 && dates >= words + codes + numbers;
        boolean mostlyNumbers =
                numbers > 0 && (codes == 0 ? numbers >= words : numbers > words + codes && !profile.oneLength);
        if (declared == TypeKind.TEXT || (declared == null && !mostlyDates && !mostlyNumbers)) {
            return;
        }
        Tally nearest = profile.tallies().stream()
                .filter(tally -> tally.failed > 0)
                .filter(tally -> declared != null
                        || (mostlyDates
                                ? tally.spelling instanceof Spelling.Dated
                                : tally.spelling instanceof Spelling.Numeric))
                .max(Comparator.comparingLong(tally -> tally.fitted))
                .orElse(null);
        if (nearest == null) {
            return;
        }
        Tally.Example failure = Objects.requireNonNull(nearest.firstFailure);
        List<Remedy> remedies = new ArrayList<>();
        if (declared == null && mostlyNumbers && codes > 0) {
            remedies.add(type(profile, "drop leading zeros", TypeKind.DECIMAL));
        }
        if (declared == null && mostlyDates && options.dateOrder().isEmpty() && nearest.fitted == 0) {
            remedies.add(Remedy.of("name the order of a date's parts", Setting.DATE_ORDER));
        }
        remedies.add(Remedy.of("read such cells as NULL", Setting.NULL, Cells.shorten(failure.cell())));
        remedies.add(Remedy.of("leave the row out", Setting.SKIP_LINE, failure.line()));
        remedies.add(type(profile, "take the column for text", TypeKind.TEXT));
        String problem = "is not " + nearest.spelling.expected() + (nearest.fitted > 0 ? " like the others" : "");
        throw refusal(profile, failure, problem, remedies.toArray(Remedy[]::new));
    }

    private void checkYearFirst(ColumnProfile profile, Tally tally) {
        if (tally.latestShort != null
                && profile.yearFirstFits
                && options.dateOrder().isEmpty()) {
            throw refusal(
                    profile,
                    tally.latestShort,
                    "could have its year first or last, as could all in its column",
                    Remedy.of(
                            "read it last",
                            Setting.DATE_ORDER,
                            tally.spelling.convention().name().toLowerCase(Locale.ROOT)),
                    Remedy.of("read it first", Setting.DATE_ORDER, "ymd"));
        }
    }

    private void checkCentury(ColumnProfile profile, Tally tally) {
        if (tally.latestShort == null || options.firstYear().isPresent()) {
            return;
        }
        int thisYear = Dates.thisYear();
        int year = tally.latestShortYear;
        if (year > thisYear) {
            throw refusal(
                    profile,
                    tally.latestShort,
                    "could be in " + (year - 100) + " or " + year,
                    Remedy.of("read all such years as past", Setting.FIRST_YEAR, thisYear - 99),
                    Remedy.of("read it as " + year, Setting.FIRST_YEAR, Dates.FIRST_YEAR));
        }
        note(profile, "years of two digits lie in " + Dates.FIRST_YEAR + " to " + thisYear);
    }

    private ColumnType type(ColumnProfile profile, Tally tally) {
        Declaration declared = profile.declaration;
        if (declared.type() != null) {
            return declared.type();
        }
        if (tally.spelling instanceof Spelling.Truth) {
            return new ColumnType.Bool();
        }
        if (declared.kind() == TypeKind.TIMESTAMP
                || declared.kind() == TypeKind.TIMESTAMPTZ
                || (declared.kind() == null && tally.timed != null)) {
            return timestamp(profile, tally);
        }
        int scale = declared.kind() == TypeKind.INTEGER ? 0 : tally.scale;
        BigInteger min = tally.min.setScale(scale, RoundingMode.DOWN).unscaledValue();
        BigInteger max = tally.max.setScale(scale, RoundingMode.DOWN).unscaledValue();
        if (tally.spelling instanceof Spelling.Dated) {
            return new ColumnType.Date(sizing.date(min, max));
        }
        Width widest = new Width(Limits.COLUMN_BITS, min.signum() < 0);
        if (scale > Limits.SCALE || !widest.holds(min) || !widest.holds(max)) {
            Tally.Example longest = Objects.requireNonNull(tally.longest);
            throw refusal(
                    profile,
                    longest,
                    "does not fit: a column's numbers are exact and share their decimal places, so these need "
                            + Math.max(scale, min.abs().max(max).toString().length()) + " digits, " + scale
                            + " of them places. The limit is " + Limits.COLUMN_BITS + " bits (38 digits); round them",
                    Remedy.of("read such cells as NULL", Setting.NULL, Cells.shorten(longest.cell())),
                    type(profile, "take the column for text", TypeKind.TEXT));
        }
        Width width = sizing.number(min, max);
        return scale > 0 || declared.kind() == TypeKind.DECIMAL
                ? new ColumnType.Decimal(width, scale)
                : new ColumnType.Int(width);
    }

    private ColumnType timestamp(ColumnProfile profile, Tally tally) {
        TypeKind kind = profile.declaration.kind();
        if (kind == null && tally.zoned != null && tally.unzoned != null) {
            throw refusal(
                    profile,
                    tally.unzoned,
                    "has no offset from UTC, though line " + tally.zoned.line() + " has one",
                    type(profile, "take such times to be in UTC", TypeKind.TIMESTAMPTZ),
                    type(profile, "take the column for text", TypeKind.TEXT));
        }
        return sizing.timestamp(
                tally.earliest,
                tally.latest,
                tally.secondPlaces,
                kind == null ? tally.zoned != null : kind == TypeKind.TIMESTAMPTZ);
    }

    private static Remedy type(ColumnProfile profile, String purpose, TypeKind kind) {
        return kind.remedy(purpose, profile.name);
    }

    private GyreException refusal(ColumnProfile profile, Tally.Example example, String problem, Remedy... remedies) {
        return sheet.refusal(
                ErrorCode.INVALID_VALUE,
                example.line(),
                profile.position,
                Cells.quote(example.cell()) + " " + problem,
                remedies);
    }

    private void note(ColumnProfile profile, String note) {
        options.notes().accept(sheet.path() + ", column " + profile.name + ": " + note);
    }
}
