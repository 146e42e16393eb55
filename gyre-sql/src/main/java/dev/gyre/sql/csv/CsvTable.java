package dev.gyre.sql.csv;

import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableSource;
import dev.gyre.sql.table.Vocabulary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A CSV file as typed rows. Opening reads the file twice: to find each column's type, and then to check that every cell
 * fits and to gather the distinct texts. So every refusal comes before any encryption, and no row is kept.
 */
public final class CsvTable implements TableSource {
    private final Sheet sheet;
    private final boolean appending;
    private final Sizing sizing;
    private final List<Field> fields = new ArrayList<>();
    private final Vocabulary vocabulary;
    private final long rows;

    public static CsvTable open(Path path, CsvOptions options) throws IOException {
        Sheet sheet = new Sheet(path, options);
        return new CsvTable(sheet, Selection.of(sheet, options), options, false);
    }

    /** Reads rows that are to join a table of this schema. */
    public static CsvTable openToAppend(Path path, CsvOptions options, Schema table) throws IOException {
        Sheet sheet = new Sheet(path, options);
        return new CsvTable(sheet, Selection.toAppend(sheet, options, table), options, true);
    }

    private CsvTable(Sheet sheet, SequencedMap<Integer, Selection.Choice> chosen, CsvOptions options, boolean appending)
            throws IOException {
        this.sheet = sheet;
        this.appending = appending;
        sizing = Sizing.of(options);
        rows = infer(chosen, options);
        vocabulary = new Vocabulary(schema());
        forEachLine((line, row) -> vocabulary.add(row, column -> sheet.place(line.number(), position(column))));
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            Column column = field.column();
            if (column.hasDictionary() && field.declaration().type() == null) {
                ColumnType type = sizing.text(vocabulary.words(i).size());
                fields.set(i, field.with(new Column(column.name(), type, column.nullable(), false)));
            }
        }
    }

    private long infer(SequencedMap<Integer, Selection.Choice> chosen, CsvOptions options) throws IOException {
        List<Profile> profiles = new ArrayList<>();
        for (Map.Entry<Integer, Selection.Choice> choice : chosen.entrySet()) {
            profiles.add(new Profile(choice.getKey(), choice.getValue().declaration(), options));
        }
        OddRows odd = new OddRows(sheet);
        long ragged = sheet.forEach(line -> {
            odd.add(line);
            profiles.forEach(profile -> profile.add(line));
        });
        if (ragged > 0) {
            options.notes().accept(sheet.path() + ": ragged rows left out: " + ragged);
        }
        if (!options.keepTotals()) {
            odd.refuseTotals();
        }
        odd.refuseUnits(profiles);
        odd.noteRepeatedHeader(options.notes());

        Inference inference = new Inference(sheet, profiles, options);
        for (Profile profile : profiles) {
            boolean filler = !sheet.isNamed(profile.position)
                    && profile.values == 0
                    && !profile.hasMarker
                    && profile.declaration.equals(Declaration.NONE);
            if (!filler || profiles.size() == 1) {
                Field field = inference.field(profile);
                Column found = field.column();
                String name =
                        Objects.requireNonNull(chosen.get(profile.position)).name();
                fields.add(field.with(new Column(name, found.type(), found.nullable(), found.clear())));
            }
        }
        if (fields.isEmpty() || fields.size() > Limits.COLUMNS) {
            throw new GyreException(
                    sheet.path() + " has " + fields.size() + " columns; the limit is 1 to " + Limits.COLUMNS);
        }
        return odd.rows();
    }

    @Override
    public String name() {
        return sheet.path().toString();
    }

    @Override
    public Schema schema() {
        return new Schema(fields.stream().map(Field::column).toList());
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public Dictionary dictionary(int column) {
        // Padded to all that the type holds, a dictionary shows no more than the type. An appended table keeps its own.
        Field field = fields.get(column);
        boolean whole =
                !appending && (sizing == Sizing.STANDARD || field.declaration().type() != null);
        int least = whole ? ((ColumnType.Text) field.column().type()).capacity() : 0;
        return new Dictionary(vocabulary.words(column), least);
    }

    @Override
    public void forEach(Consumer<? super List<Cell>> action) {
        try {
            forEachLine((_, row) -> action.accept(row));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void forEachLine(BiConsumer<Line, List<Cell>> action) throws IOException {
        sheet.forEach(line -> {
            Cell[] row = new Cell[fields.size()];
            for (int i = 0; i < row.length; i++) {
                try {
                    row[i] = fields.get(i).read(line);
                } catch (Field.Misfit misfit) {
                    throw refusal(line, fields.get(i), misfit);
                }
            }
            action.accept(line, List.of(row));
        });
    }

    private GyreException refusal(Line line, Field field, Field.Misfit misfit) {
        String remedy = misfit.betterType.isEmpty()
                ? "shorten it, or leave the column out with --columns"
                : (appending ? "a table's schema is fixed, so encrypt all its rows again with " : "correct it, or use ")
                        + "--type '" + field.column().name() + "=" + misfit.betterType + "' or a wider --schema";
        return new GyreException(
                sheet.place(line.number(), field.position()) + ": " + misfit.getMessage() + "; " + remedy);
    }

    private int position(int column) {
        return fields.get(column).position();
    }
}
