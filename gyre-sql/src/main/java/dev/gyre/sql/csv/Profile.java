package dev.gyre.sql.csv;

import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one pass over a column's cells shows, in memory that does not grow with the rows. */
final class Profile {
    /** The column's position in the file. */
    final int position;

    final Declaration declaration;
    boolean hasEmpty;
    boolean hasMarker;
    boolean hasComma;
    long values;

    /** The first cell that two spellings read differently. */
    Tally.@Nullable Example ambiguous;

    private final List<Tally> tallies;

    Profile(int position, Declaration declaration, CsvOptions options) {
        this.position = position;
        this.declaration = declaration;
        this.tallies = Spelling.candidates(declaration.kind(), options).stream()
                .map(Tally::new)
                .toList();
    }

    void add(Line line) {
        String written = line.cell(position);
        String cell = Line.trim(written);
        if (Cells.isMissing(cell)) {
            hasEmpty |= written.isEmpty();
            hasMarker |= !written.isEmpty();
            return;
        }
        values++;
        hasComma = hasComma || cell.indexOf(',') >= 0;
        Cell earlier = null;
        for (Tally tally : tallies) {
            Cell value = tally.add(line.number(), cell, declaration.kind() != null);
            if (value != null && earlier != null && ambiguous == null && !value.equals(earlier)) {
                ambiguous = new Tally.Example(line.number(), cell);
            }
            earlier = value == null ? earlier : value;
        }
    }

    /** The spellings that fit every cell: none, one, or two of the same kind. Without values, all do. */
    List<Tally> fitting() {
        return tallies.stream().filter(tally -> tally.failed == 0).toList();
    }

    /** Of the spellings that failed, the one that fitted the most cells. */
    Optional<Tally> nearest() {
        return tallies.stream().filter(tally -> tally.failed > 0).max(Comparator.comparingLong(tally -> tally.fitted));
    }
}
