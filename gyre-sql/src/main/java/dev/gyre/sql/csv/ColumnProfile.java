package dev.gyre.sql.csv;

import dev.gyre.sql.Cell;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one pass over a column's cells shows, in memory that does not grow with the rows. */
final class ColumnProfile {

    /** The column's position in the file. */
    final int position;

    final String name;
    final Declaration declaration;
    boolean hasEmpty;

    /** Whether a cell is a word for NULL, such as NA. */
    boolean hasMarker;

    boolean hasNone;
    boolean hasComma;

    /** Whether a cell has no comma, and whether one that has ends in 0: 950 and 1,200. */
    boolean hasCommaless;

    boolean hasCommaAndZero;

    /** The cells that are neither empty nor a word for NULL. */
    long values;

    /** The first cell that two spellings read differently. */
    Tally.@Nullable Example ambiguous;

    /** The distinct truth values, as they are written, while the column may be of them. */
    final Set<String> truths = new HashSet<>();

    /** Whether the numbers and codes are all of one length, so that as text they are still in order. */
    boolean oneLength = true;

    /** Whether each cell could also be a past date with its year first, as 24/01/15 could. */
    boolean yearFirstFits = true;

    /** Whether each cell could also be a day with a span of time, as 2024-01-31 10:00-12:00 could. */
    boolean spansFit = true;

    final Periods periods = new Periods();

    private int length;

    private final long[] shapes = new long[CellShape.values().length];
    private final List<Tally> tallies;

    ColumnProfile(int position, ColumnSelection.Choice choice, List<Spelling> spellings) {
        this.position = position;
        this.name = choice.name();
        this.declaration = choice.declaration();
        this.tallies = spellings.stream().map(Tally::new).toList();
    }

    void add(CsvLine line) {
        String written = line.cell(position);
        String cell = CsvLine.trim(written);
        if (Cells.isMissing(cell)) {
            hasEmpty |= written.isEmpty();
            hasMarker |= !written.isEmpty();
            hasNone |= cell.equalsIgnoreCase("none");
            return;
        }
        values++;
        yearFirstFits = yearFirstFits && Dates.couldStartWithYear(cell);
        spansFit = spansFit && Dates.couldEndInSpan(cell);
        boolean comma = cell.indexOf(',') >= 0;
        hasComma |= comma;
        hasCommaless |= !comma;
        hasCommaAndZero |= comma && cell.endsWith("0");
        Cell earlier = null;
        for (Tally tally : tallies) {
            Cell value = tally.add(line.number(), cell);
            if (value != null && earlier != null && ambiguous == null && !value.equals(earlier)) {
                ambiguous = new Tally.Example(line.number(), cell);
            }
            earlier = value == null ? earlier : value;
        }
        if (declaration.kind() == null) {
            addShape(cell, earlier);
            if (earlier == null) {
                periods.add(line.number(), cell);
            }
        }
    }

    private void addShape(String cell, @Nullable Cell value) {
        CellShape shape = switch (value) {
            case null -> CellShape.of(cell);
            case Cell.Date _ -> CellShape.DATE;
            case Cell.Bool _ -> {
                truths.add(cell);
                yield CellShape.WORD;
            }
            default -> CellShape.NUMBER;
        };
        shapes[shape.ordinal()]++;
        if (shape == CellShape.NUMBER || shape == CellShape.CODE) {
            oneLength = oneLength
                    && (length == 0 || length == cell.length())
                    && (shape == CellShape.CODE || cell.chars().allMatch(Character::isDigit));
            length = cell.length();
        }
    }

    /** How many cells of an undeclared column have this shape. */
    long count(CellShape shape) {
        return shapes[shape.ordinal()];
    }

    List<Tally> tallies() {
        return tallies;
    }
}
