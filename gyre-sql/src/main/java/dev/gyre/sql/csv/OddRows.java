package dev.gyre.sql.csv;

import dev.gyre.GyreException;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Watches for rows that are not data and would silently change an answer: units, totals, a repeated header. */
final class OddRows {
    private static final Pattern TOTAL = Pattern.compile("(?i)((grand |sub)?totals?|sum|summe|gesamt):?");

    private final Sheet sheet;
    private @Nullable Line first;
    private @Nullable Line last;
    private @Nullable Line repeatedHeader;
    private long rows;

    OddRows(Sheet sheet) {
        this.sheet = sheet;
    }

    void add(Line line) {
        first = rows++ == 0 ? line : first;
        last = line;
        if (repeatedHeader == null && sheet.repeatsHeader(line)) {
            repeatedHeader = line;
        }
    }

    /** Only a note, since a row may rightly hold its columns' names. */
    void noteRepeatedHeader(Consumer<String> notes) {
        if (repeatedHeader != null) {
            notes.accept(sheet.path() + ": line " + repeatedHeader.number() + " repeats the header, and was taken for"
                    + " data; --skip-line " + repeatedHeader.number() + " leaves it out");
        }
    }

    long rows() {
        return rows;
    }

    /** Refuses a last row that is labelled as a total and has other cells. */
    void refuseTotals() {
        if (last == null || rows < 3 || last.filled() < 2) {
            return;
        }
        int label = 0;
        while (last.cell(label).isEmpty()) {
            label++;
        }
        if (TOTAL.matcher(last.cell(label)).matches()) {
            throw new GyreException(sheet.place(last.number(), label) + ": " + Cells.quote(last.cell(label))
                    + " looks like a row of totals, which would be counted twice; --skip-line " + last.number()
                    + " leaves it out, and --keep-totals takes it for data");
        }
    }

    /** Refuses a first row that holds no value of any column, and is all that keeps two of them from being numbers. */
    void refuseUnits(List<Profile> profiles) {
        Line top = first;
        if (top == null || rows < 3) {
            return;
        }
        List<Profile> spoiled = profiles.stream()
                .filter(profile ->
                        profile.declaration.kind() == null && profile.fitting().isEmpty())
                .filter(profile -> profile.nearest().stream()
                        .anyMatch(tally -> tally.failed == 1
                                && tally.fitted > 1
                                && Objects.requireNonNull(tally.firstFailure).line() == top.number()))
                .toList();
        boolean hasValue = profiles.stream()
                .anyMatch(profile -> !profile.fitting().isEmpty() && !Cells.isMissing(top.cell(profile.position)));
        boolean hasCode = spoiled.stream()
                .anyMatch(profile -> top.cell(profile.position).chars().allMatch(Character::isDigit));
        if (spoiled.size() > 1 && !hasValue && !hasCode) {
            int position = spoiled.getFirst().position;
            throw new GyreException(sheet.place(top.number(), position) + ": " + Cells.quote(top.cell(position))
                    + " looks like a row of units or a second header; --skip-line " + top.number() + " leaves it out,"
                    + " --header-line " + top.number() + " takes it for the header, and --type "
                    + sheet.names().get(position) + "=text for data");
        }
    }
}
