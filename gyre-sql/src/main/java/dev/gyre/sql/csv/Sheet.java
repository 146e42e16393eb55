package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.Remedy.Setting;
import dev.gyre.TextPosition;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.CsvOptions.Ragged;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Names;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The table in a CSV file, as text: a name for each column, and rows that can be read again and again. */
final class Sheet implements SourceRows {
    /** The rows that one reading left out. */
    record LeftOut(long ragged, long headers) {}

    private final TextFile file;
    private final CsvOptions options;
    private final Dialect dialect;
    private final CsvLine header;
    private final List<String> names = new ArrayList<>();
    private final List<CsvLine> firstRows;

    Sheet(TextFile file, CsvOptions options) throws IOException {
        this.options = options;
        this.file = file;
        dialect = Dialect.find(file, options);
        try (LineReader reader = open()) {
            CsvLine first = reader.next();
            if (first == null) {
                throw dialect.skipped() == 0
                        ? new GyreException(
                                ErrorCode.BAD_TEXT_FILE,
                                path() + " is empty; a table needs at least a header that names its columns")
                        : new GyreException(
                                ErrorCode.BAD_TEXT_FILE,
                                path() + " holds nothing after line " + dialect.skipped(),
                                Remedy.of("name the header's line", Setting.HEADER_LINE));
            }
            header = first;
        }
        nameColumns();
        Set<String> nullMarkers = options.nullMarkers();
        firstRows = Dialect.sample(file, dialect.separator(), dialect.skipped(), options).stream()
                .filter(line -> !dialect.hasHeader() || !line.repeats(header))
                .map(line -> line.without(nullMarkers))
                .toList();
    }

    private void nameColumns() {
        Set<String> taken = new HashSet<>();
        for (int i = 0; i < header.size(); i++) {
            // A name past the limit is refused only if its column is taken, and need not be kept whole till then.
            String cell = CsvLine.trim(header.cell(i));
            cell = cell.substring(0, Math.min(cell.length(), 4 * Limits.NAME_LENGTH));
            String written = isNamed(i) ? Dictionary.normalize(cell) : "column_" + (i + 1);
            String name = written;
            for (int copy = 2; !taken.add(Names.fold(name)); copy++) {
                name = written.substring(0, Math.min(written.length(), Limits.NAME_LENGTH - 5)) + "_" + copy;
            }
            if (!name.equals(written)) {
                options.notes()
                        .accept(path() + ": column " + (i + 1) + " repeats the name " + written + ", so it is called "
                                + name);
            }
            names.add(name);
        }
    }

    Path path() {
        return file.path();
    }

    @Override
    public String name() {
        return path().toString();
    }

    @Override
    public boolean matters(int column) {
        return isNamed(column)
                || firstRows.stream().anyMatch(row -> !row.cell(column).isEmpty());
    }

    @Override
    public CsvTable table(
            SequencedMap<Integer, ColumnSelection.Choice> chosen,
            CsvOptions reading,
            Predicate<String> needed,
            boolean appending)
            throws IOException {
        return new CsvTable(this, chosen, reading, needed, appending);
    }

    @Override
    public void close() throws IOException {
        file.bytes().close();
    }

    char separator() {
        return dialect.separator();
    }

    /** Distinct names; a column that the header leaves unnamed is {@code column_N}. */
    @Override
    public List<String> names() {
        return names;
    }

    /** Up to a hundred rows, to judge the rest by. */
    List<CsvLine> firstRows() {
        return firstRows;
    }

    boolean isNamed(int column) {
        return dialect.hasHeader() && !CsvLine.trim(header.cell(column)).isEmpty();
    }

    void checkName(int column) {
        if (names.get(column).length() > Limits.NAME_LENGTH) {
            throw refusal(
                    ErrorCode.LIMIT_EXCEEDED,
                    header.number(),
                    column,
                    "the name is longer than the limit of " + Limits.NAME_LENGTH + " characters",
                    Remedy.of("leave the column out", Setting.COLUMNS),
                    Remedy.of("take another line for the header", Setting.HEADER_LINE));
        }
    }

    /** Where a cell is, to start a message with. */
    String place(long line, int column) {
        return path() + ", line " + line + ", column " + (column + 1)
                + (column < names.size() ? " (" + Cells.shorten(names.get(column)) + ")" : "");
    }

    GyreException refusal(ErrorCode code, long line, int column, String problem, Remedy... remedies) {
        return new GyreException(code, place(line, column) + ": " + problem, remedies)
                .at(new TextPosition(line, column + 1));
    }

    /** Visits the data rows. The header, where it stands again because files were joined, is not one. */
    LeftOut forEach(Consumer<CsvLine> action) throws IOException {
        Set<Long> unwanted = options.skipLines();
        Set<Long> kept = options.keepLines();
        Set<String> nullMarkers = options.nullMarkers();
        int named = header.size();
        while (dialect.hasHeader() && named > 1 && !isNamed(named - 1)) {
            named--;
        }
        long ragged = 0;
        long headers = 0;
        int usual = 0;
        try (LineReader reader = open()) {
            if (dialect.hasHeader()) {
                reader.next();
            }
            for (CsvLine line; (line = reader.next()) != null; ) {
                if (unwanted.contains(line.number())) {
                    continue;
                }
                if (dialect.hasHeader() && line.repeats(header) && !kept.contains(line.number())) {
                    headers++;
                    continue;
                }
                if (line.quoted() && !kept.contains(line.number())) {
                    refuseStrayQuotes(line);
                }
                usual = usual == 0 ? line.size() : usual;
                // A separator may end every row but the header, or the header alone.
                boolean trailing = line.size() == usual
                        && line.size() == header.size() + 1
                        && line.cell(header.size()).isEmpty();
                boolean fits = (line.size() >= named && line.size() <= header.size()) || trailing;
                if (fits || (options.ragged() == Ragged.FILL && isEmptyPastHeader(line))) {
                    action.accept(line.without(nullMarkers));
                } else if (options.ragged() == Ragged.SKIP) {
                    ragged++;
                } else {
                    throw ragged(line);
                }
            }
        }
        return new LeftOut(ragged, headers);
    }

    private void refuseStrayQuotes(CsvLine line) {
        int column = StrayQuotes.find(line, separator(), header.size());
        if (column >= 0) {
            throw refusal(
                    ErrorCode.BAD_TEXT_FILE,
                    line.number(),
                    column,
                    "a quoted cell holds what looks like whole rows",
                    Remedy.of("read quotes as plain characters", Setting.ESCAPE, "none"),
                    Remedy.of("take it for one cell", Setting.KEEP_LINE, line.number()));
        }
    }

    private boolean isEmptyPastHeader(CsvLine line) {
        return line.cells().stream().skip(header.size()).allMatch(String::isEmpty);
    }

    private GyreException ragged(CsvLine line) {
        Remedy other;
        if (line.size() < header.size()) {
            other = Remedy.of("take missing cells for NULL", Setting.RAGGED, "fill");
        } else if (header.size() == 1) {
            other = Remedy.of("read whole lines as one column", Setting.HEADER_LINE, header.number());
        } else {
            other = Remedy.of("name another separator", Setting.SEPARATOR);
        }
        return refusal(
                ErrorCode.BAD_TEXT_FILE,
                line.number(),
                Math.min(line.size(), header.size()),
                "the row has " + line.size() + (line.size() == 1 ? " cell" : " cells") + ", but line " + header.number()
                        + " has " + header.size(),
                Remedy.of("leave the row out", Setting.SKIP_LINE, line.number()),
                Remedy.of("leave out all such rows", Setting.RAGGED, "skip"),
                other);
    }

    private LineReader open() throws IOException {
        return new LineReader(file, dialect.separator(), dialect.skipped(), options.escape());
    }
}
