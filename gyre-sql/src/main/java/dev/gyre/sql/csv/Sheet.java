package dev.gyre.sql.csv;

import dev.gyre.GyreException;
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
import java.util.Set;
import java.util.function.Consumer;

/** The table in a CSV file, as text: a name for each column, and rows that can be read again and again. */
final class Sheet {
    private final TextFile file;
    private final CsvOptions options;
    private final Layout layout;
    private final Line header;
    private final List<String> names = new ArrayList<>();

    Sheet(Path path, CsvOptions options) throws IOException {
        this.options = options;
        file = TextFile.of(path, options.encoding(), options.notes());
        layout = Layout.find(file, options);
        try (LineReader reader = open()) {
            Line first = reader.next();
            if (first == null) {
                throw new GyreException(
                        layout.skipped() == 0
                                ? path + " is empty; a table needs at least a header that names its columns"
                                : path + " holds nothing after line " + layout.skipped() + "; see --header-line");
            }
            header = first;
        }
        nameColumns();
    }

    private void nameColumns() {
        Set<String> taken = new HashSet<>();
        for (int i = 0; i < header.size(); i++) {
            String written = isNamed(i) ? Dictionary.normalize(Line.trim(header.cell(i))) : "column_" + (i + 1);
            if (written.length() > Limits.NAME_LENGTH) {
                throw new GyreException(path() + ", line " + header.number() + ", column " + (i + 1)
                        + ": the name is longer than the limit of " + Limits.NAME_LENGTH
                        + " characters; if this is not the header, see --header-line and --separator");
            }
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

    char separator() {
        return layout.separator();
    }

    /** Distinct names; a column that the header leaves unnamed is {@code column_N}. */
    List<String> names() {
        return names;
    }

    boolean isNamed(int column) {
        return layout.hasHeader() && !Line.trim(header.cell(column)).isEmpty();
    }

    /** Whether a row is the header once more, as where files were joined. */
    boolean repeatsHeader(Line line) {
        return layout.hasHeader() && header.filled() > 1 && line.cells().equals(header.cells());
    }

    /** Where a cell is, to start a message with. */
    String place(long line, int column) {
        return path() + ", line " + line + ", column " + (column + 1)
                + (column < names.size() ? " (" + names.get(column) + ")" : "");
    }

    /** Visits the data rows, and returns how many ragged ones were left out. */
    long forEach(Consumer<Line> action) throws IOException {
        Set<Long> unwanted = options.skipLines();
        Set<String> nullMarkers = options.nullMarkers();
        int named = header.size();
        while (layout.hasHeader() && named > 1 && !isNamed(named - 1)) {
            named--;
        }
        long ragged = 0;
        int usual = 0;
        try (LineReader reader = open()) {
            if (layout.hasHeader()) {
                reader.next();
            }
            for (Line line; (line = reader.next()) != null; ) {
                if (unwanted.contains(line.number())) {
                    continue;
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
        return ragged;
    }

    private boolean isEmptyPastHeader(Line line) {
        return line.cells().stream().skip(header.size()).allMatch(String::isEmpty);
    }

    private GyreException ragged(Line line) {
        String remedy = line.size() < header.size()
                ? "--skip-line " + line.number()
                        + " leaves it out, --ragged skip all such rows, and --ragged fill takes missing cells for NULL"
                : "quote a cell that holds the separator, or leave such rows out with --ragged skip";
        return new GyreException(place(line.number(), Math.min(line.size(), header.size())) + ": the row has "
                + line.size() + (line.size() == 1 ? " cell" : " cells") + ", but line " + header.number() + " has "
                + header.size() + "; " + remedy + " (if the layout was misread, see --separator and --header-line)");
    }

    private LineReader open() throws IOException {
        return new LineReader(file, layout.separator(), layout.skipped());
    }
}
