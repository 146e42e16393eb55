package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableSource;
import dev.gyre.sql.table.Vocabulary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file as typed rows. Opening reads the file twice: to find each column's type, and then to check that every cell
 * fits and to gather the distinct texts. So every refusal comes before any encryption, and no row is kept.
 */
public final class CsvTable implements TableSource {
    private final Sheet sheet;
    private final CsvOptions options;
    private final Predicate<String> needed;
    private final boolean appending;
    private final long rows;
    private final List<CheckedField> fields = new ArrayList<>();

    /**
     * The {@linkplain Names#fold folded} names of the columns that these options themselves expose in this way. A table that
     * serves as the schema is not asked, since someone else may have written it.
     */
    static Set<String> declared(Exposure exposure, CsvOptions options) throws IOException {
        List<String> names = new ArrayList<>(exposure.columns(options));
        options.types().forEach((name, type) -> {
            if (exposure.of(Declaration.parse(type, "the type of " + name))) {
                names.add(name);
            }
        });
        if (options.schema().isPresent() && !SchemaFile.isTable(options.schema().get())) {
            SchemaFile.read(options.schema().get()).stream()
                    .filter(choice -> exposure.of(choice.declaration()))
                    .forEach(choice -> names.add(choice.name()));
        }
        return names.stream().map(CsvLine::trim).map(Names::fold).collect(Collectors.toSet());
    }

    CsvTable(
            Sheet sheet,
            SequencedMap<Integer, ColumnSelection.Choice> chosen,
            CsvOptions options,
            Predicate<String> needed,
            boolean appending)
            throws IOException {
        this.sheet = sheet;
        this.options = options;
        this.needed = needed;
        this.appending = appending;
        rows = infer(chosen);
        check();
        if (fields.isEmpty() && chosen.values().stream().noneMatch(choice -> needed.test(choice.name()))) {
            // A count of rows needs no column, but a table does. This one lies past the last, so it is all NULL.
            Column nulls = new Column("nothing", new ColumnType.Bool(), true, false);
            fields.add(new CheckedField(new CsvField(Integer.MAX_VALUE, nulls, null, Declaration.NONE, false)));
        }
        if (fields.isEmpty() || fields.size() > Limits.COLUMNS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    sheet.path() + " has " + fields.size() + " columns; the limit is 1 to " + Limits.COLUMNS);
        }
    }

    /** Finds the fields, and returns the number of rows. */
    private long infer(SequencedMap<Integer, ColumnSelection.Choice> chosen) throws IOException {
        Function<@Nullable TypeKind, List<Spelling>> spellings = Spelling.candidates(options);
        List<ColumnProfile> profiles = new ArrayList<>();
        chosen.forEach((position, choice) -> profiles.add(new ColumnProfile(
                position, choice, spellings.apply(choice.declaration().kind()))));
        Set<Integer> texts = profiles.stream()
                .filter(profile -> profile.declaration.kind() == TypeKind.TEXT)
                .map(profile -> profile.position)
                .collect(Collectors.toSet());
        OddRows odd = new OddRows(sheet, texts::contains, options);
        Sheet.LeftOut leftOut = sheet.forEach(line -> {
            odd.add(line);
            profiles.forEach(profile -> profile.add(line));
        });
        odd.refuse();
        if (leftOut.ragged() > 0) {
            options.notes().accept(sheet.path() + ": ragged rows left out: " + leftOut.ragged());
        }
        if (leftOut.headers() > 0) {
            options.notes().accept(sheet.path() + ": repeats of the header left out: " + leftOut.headers());
        }

        Inference inference = new Inference(sheet, profiles, options);
        for (ColumnProfile profile : profiles) {
            boolean filler = !sheet.isNamed(profile.position)
                    && profile.values == 0
                    && !profile.hasMarker
                    && profile.declaration.equals(Declaration.NONE);
            if (!filler || profiles.size() == 1) {
                try {
                    sheet.checkName(profile.position);
                    fields.add(new CheckedField(inference.field(profile)));
                } catch (GyreException e) {
                    leaveOut(profile.name, e);
                }
            }
        }
        return odd.rows();
    }

    private void check() throws IOException {
        List<CheckedField> doubtful =
                new ArrayList<>(fields.stream().filter(CheckedField::needsCheck).toList());
        if (doubtful.isEmpty()) {
            return;
        }
        sheet.forEach(line -> {
            for (Iterator<CheckedField> each = doubtful.iterator(); each.hasNext(); ) {
                CheckedField checked = each.next();
                try {
                    checked.check(line);
                } catch (GyreException e) {
                    leaveOut(checked.field.column().name(), e);
                    fields.remove(checked);
                    each.remove();
                }
            }
        });
        doubtful.forEach(CheckedField::sizeText);
    }

    private void leaveOut(String column, GyreException problem) {
        if (needed.test(column)) {
            throw problem;
        }
        options.notes().accept(problem.reason() + "; the query does not use this column");
    }

    @Override
    public String name() {
        return sheet.path().toString();
    }

    @Override
    public Schema schema() {
        return new Schema(fields.stream().map(checked -> checked.field.column()).toList());
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public Dictionary dictionary(int column) {
        CheckedField checked = fields.get(column);
        Set<String> words = checked.vocabulary.words(0);
        return options.narrow() && !appending && checked.field.declaration().type() == null
                ? Dictionary.tight(words)
                : new Dictionary(
                        words, ((ColumnType.Text) checked.field.column().type()).capacity());
    }

    @Override
    public void forEach(Consumer<? super List<Cell>> action) {
        try {
            sheet.forEach(line -> {
                Cell[] row = new Cell[fields.size()];
                for (int i = 0; i < row.length; i++) {
                    row[i] = fields.get(i).read(line);
                }
                action.accept(List.of(row));
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A field, and what the second reading gathers about it. */
    private final class CheckedField {
        CsvField field;
        Vocabulary vocabulary;
        private int longestText;
        private final TrailingZeros zeros = new TrailingZeros();

        CheckedField(CsvField field) {
            this.field = field;
            vocabulary = new Vocabulary(new Schema(List.of(field.column())));
        }

        /** Numbers, dates and truth values always fit the type that was inferred from them. */
        boolean needsCheck() {
            return field.spelling() == null || field.declaration().kind() != null || field.mayBeCodes();
        }

        Cell read(CsvLine line) {
            try {
                return field.read(line);
            } catch (CsvField.Misfit misfit) {
                throw refusal(line, misfit);
            }
        }

        void check(CsvLine line) {
            try {
                Cell cell = field.read(line);
                if (cell instanceof Cell.Text(String text)
                        && field.spelling() == null
                        && field.declaration().type() == null) {
                    measure(text);
                }
                vocabulary.add(List.of(cell), _ -> sheet.place(line.number(), field.position()));
                if (field.mayBeCodes()) {
                    zeros.add(field, CsvLine.trim(line.cell(field.position())));
                }
            } catch (CsvField.Misfit misfit) {
                throw refusal(line, misfit);
            }
        }

        /** Text that no dictionary can hold becomes a varchar, if it is short enough for one. */
        private void measure(String text) {
            longestText = Math.max(longestText, text.getBytes(StandardCharsets.UTF_8).length);
            if (field.column().hasDictionary()
                    && longestText <= Limits.VARCHAR_BYTES
                    && vocabulary.overflows(0, text)) {
                field = field.withType(new ColumnType.Varchar(Limits.VARCHAR_BYTES));
                vocabulary = new Vocabulary(new Schema(List.of(field.column())));
            }
        }

        void sizeText() {
            if (field.column().type() instanceof ColumnType.Varchar
                    && field.declaration().type() == null) {
                field = field.withType(Sizing.of(options).varchar(longestText));
            }
            if (field.column().hasDictionary() && field.declaration().type() == null) {
                field = field.withType(
                        Sizing.of(options).text(vocabulary.words(0).size(), vocabulary.bytes(0)));
            }
        }

        private GyreException refusal(CsvLine line, CsvField.Misfit misfit) {
            String problem = misfit.getMessage() + (appending ? ", and an append cannot change a table's schema" : "");
            return sheet.refusal(misfit.code, line.number(), field.position(), problem, misfit.remedies);
        }
    }
}
