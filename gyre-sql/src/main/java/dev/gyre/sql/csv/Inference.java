package dev.gyre.sql.csv;

import dev.gyre.GyreException;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.CsvOptions.DecimalMark;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Settles each column's spelling and type from the profiles of all, and refuses to guess where it would matter. */
final class Inference {
    private final Sheet sheet;
    private final Consumer<String> notes;
    private final Sizing sizing;

    /** The spellings that some column can only be read in: a file is taken to be written in one locale. */
    private final Set<Spelling> proven;

    Inference(Sheet sheet, List<Profile> profiles, CsvOptions options) {
        this.sheet = sheet;
        this.notes = options.notes();
        this.sizing = Sizing.of(options);
        this.proven = profiles.stream()
                .filter(profile -> profile.values > 0)
                .map(this::fitting)
                .filter(fitting -> fitting.size() == 1)
                .map(fitting -> fitting.getFirst().spelling)
                .collect(Collectors.toSet());
    }

    /** Text comes back with the widest code, since only counting its distinct values gives the narrowest. */
    Field field(Profile profile) {
        Declaration declared = profile.declaration;
        Optional<Tally> chosen = choose(profile);
        Optional<ColumnType> scalar = chosen.flatMap(tally -> type(profile, tally));
        ColumnType type = scalar.orElseGet(() ->
                declared.type() == null || declared.clear() ? new ColumnType.Text(Limits.CODE_BITS) : declared.type());
        boolean nulls = sizing.nullable(profile.hasEmpty || (scalar.isPresent() && profile.hasMarker));
        Column column = new Column(
                name(profile), type, Objects.requireNonNullElse(declared.nullable(), nulls), declared.clear());
        if (scalar.isEmpty()) {
            return new Field(profile.position, column, null, declared);
        }
        Tally tally = chosen.orElseThrow();
        if (profile.values == 0 && profile.hasEmpty && declared.kind() == null) {
            note(
                    profile,
                    "it has no values, so it is an integer; --type '" + name(profile)
                            + "=text' or another type overrides that");
        }
        if (tally.currency != 0) {
            note(profile, "the sign " + Character.toString(tally.currency) + " was dropped from its numbers");
        }
        if (tally.timesOfDay) {
            note(profile, "times of day were dropped from its dates");
        }
        if (tally.shortYears) {
            note(
                    profile,
                    "years of two digits were read as " + Dates.FIRST_SHORT_YEAR + " to "
                            + (Dates.FIRST_SHORT_YEAR + 99));
        }
        return new Field(profile.position, column, tally.spelling, declared);
    }

    private List<Tally> fitting(Profile profile) {
        // Between commas, 192.168.100.200 is an address unless the column has a decimal comma to show.
        boolean commaUnlikely = sheet.separator() == ','
                && !profile.hasComma
                && profile.nearest().stream()
                        .anyMatch(tally -> tally.spelling.equals(new Spelling.Numeric(DecimalMark.POINT)));
        return profile.fitting().stream()
                .filter(tally -> !(commaUnlikely && tally.spelling.equals(new Spelling.Numeric(DecimalMark.COMMA))))
                .toList();
    }

    /** The column's spelling, or none for text. */
    private Optional<Tally> choose(Profile profile) {
        List<Tally> fitting = fitting(profile);
        if (fitting.isEmpty()) {
            profile.nearest().ifPresent(nearest -> explainText(profile, nearest));
            return Optional.empty();
        }
        if (profile.values == 0 && profile.hasMarker && profile.declaration.kind() == null) {
            return Optional.empty();
        }
        if (fitting.size() == 1 || profile.ambiguous == null) {
            return Optional.of(fitting.getFirst());
        }
        List<Tally> likely = fitting.stream()
                .filter(tally -> proven.contains(tally.spelling))
                .toList();
        if (likely.size() == 1) {
            return Optional.of(likely.getFirst());
        }
        return Optional.of(settle(profile, profile.ambiguous, fitting, likely.isEmpty()));
    }

    /** Nothing in the file tells two spellings apart, but its separator may: a comma goes with a decimal point. */
    private Tally settle(Profile profile, Tally.Example example, List<Tally> both, boolean noEvidence) {
        Tally first = both.getFirst();
        boolean numeric = first.spelling instanceof Spelling.Numeric;
        String cell = Cells.quote(example.cell());
        String one = String.valueOf(first.spelling.read(example.cell(), true));
        String other = String.valueOf(both.getLast().spelling.read(example.cell(), true));
        boolean pointLikely = sheet.separator() == ',' || (sheet.separator() != ';' && !profile.hasComma);
        if (numeric && pointLikely && (noEvidence || !profile.hasComma)) {
            if (profile.hasComma || sheet.separator() != ',') {
                note(profile, cell + " was read as " + one + "; --decimal-mark comma reads it as " + other);
            }
            return first;
        }
        throw new GyreException(sheet.place(example.line(), profile.position) + ": " + cell + " could be " + one
                + " or " + other + "; say which with "
                + (numeric ? "--decimal-mark point or --decimal-mark comma" : "--date-order dmy or --date-order mdy"));
    }

    /** A declared column must parse; an inferred one that nearly does is worth a word. */
    private void explainText(Profile profile, Tally nearest) {
        Tally.Example failure = Objects.requireNonNull(nearest.firstFailure);
        String problem = Cells.quote(failure.cell()) + " is not " + nearest.spelling.expected()
                + (nearest.fitted > 0 ? " like the others" : "");
        String remedy =
                "correct it, " + nullHint(failure.cell()) + "or leave the row out with --skip-line " + failure.line();
        if (profile.declaration.kind() != null) {
            throw new GyreException(sheet.place(failure.line(), profile.position) + ": " + problem + "; " + remedy
                    + ". As text the column needs --type '" + name(profile) + "=text'");
        }
        boolean code = nearest.spelling.read(failure.cell(), true) != null && nearest.currency == 0;
        if (Dates.hasTimeOfDay(failure.cell())) {
            note(
                    profile,
                    "it is text because it holds times of day; --type '" + name(profile)
                            + "=date' keeps the days alone");
        } else if (nearest.fitted >= nearest.failed && !code) {
            note(profile, "it is text because on line " + failure.line() + " " + problem + "; " + remedy);
        }
    }

    /** A short cell without digits may well stand for a missing value. */
    private static String nullHint(String cell) {
        return cell.matches("[ -~&&[^0-9']]{1,12}|#DIV/0!") ? "read it as NULL with --null '" + cell + "', " : "";
    }

    /** The type for the values that were seen, or none if they are too long to be numbers. */
    private Optional<ColumnType> type(Profile profile, Tally tally) {
        Declaration declared = profile.declaration;
        if (declared.type() != null) {
            return Optional.of(declared.type());
        }
        if (tally.spelling instanceof Spelling.Truth) {
            return Optional.of(new ColumnType.Bool());
        }
        int scale = declared.kind() == Kind.INTEGER ? 0 : tally.scale;
        BigInteger min = tally.min.setScale(scale, RoundingMode.DOWN).unscaledValue();
        BigInteger max = tally.max.setScale(scale, RoundingMode.DOWN).unscaledValue();
        Width widest = new Width(Limits.COLUMN_BITS, min.signum() < 0);
        if (scale > Limits.SCALE || !widest.holds(min) || !widest.holds(max)) {
            String problem = "its numbers pass the limit of " + Limits.COLUMN_BITS + " bits (38 digits)";
            if (declared.kind() != null) {
                throw new GyreException(sheet.path() + ", column " + name(profile) + ": " + problem
                        + "; round them, or use --type " + name(profile) + "=text");
            }
            note(profile, "it is text because " + problem);
            return Optional.empty();
        }
        if (tally.spelling instanceof Spelling.Dated) {
            return Optional.of(new ColumnType.Date(sizing.date(min, max)));
        }
        Width width = sizing.number(min, max);
        return Optional.of(
                scale > 0 || declared.kind() == Kind.DECIMAL
                        ? new ColumnType.Decimal(width, scale)
                        : new ColumnType.Int(width));
    }

    private String name(Profile profile) {
        return sheet.names().get(profile.position);
    }

    private void note(Profile profile, String note) {
        notes.accept(sheet.path() + ", column " + name(profile) + ": " + note);
    }
}
