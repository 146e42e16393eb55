package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.Remedy.Setting;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Schema;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.SequencedMap;
import java.util.stream.IntStream;

/** Which columns of a sheet to take, in what order and as what: the schema, then the options on top of it. */
final class ColumnSelection {
    /** A wanted column: its name in the table, and what is declared of it. */
    record Choice(String name, Declaration declaration) {
        static List<Choice> of(Schema schema) {
            return schema.columns().stream()
                    .map(column -> new Choice(column.name(), Declaration.of(column)))
                    .toList();
        }
    }

    private static final String PICKED = "the choice of columns";

    private static final String TYPED = "a declared type";

    private final SourceRows sheet;
    private final CsvOptions options;
    private SequencedMap<Integer, Choice> chosen = new LinkedHashMap<>();

    private ColumnSelection(SourceRows sheet, CsvOptions options) {
        this.sheet = sheet;
        this.options = options;
    }

    /**
     * The choices for rows that join a table. The options that made the table may be given again, but cannot change it.
     */
    static SequencedMap<Integer, Choice> toAppend(SourceRows sheet, CsvOptions options, Schema table)
            throws IOException {
        ColumnSelection selection = new ColumnSelection(sheet, options);
        List<String> others = selection.take(Choice.of(table), "the table's schema");
        if (!others.isEmpty()) {
            throw selection.wouldLose(others);
        }
        if (selection.chosen.size() != table.size()) {
            throw fixed("the choice of columns");
        }
        if (options.schema().isPresent()) {
            for (Choice choice : SchemaFile.read(options.schema().get())) {
                OptionalInt column = table.indexOf(choice.name());
                boolean same = column.isPresent()
                        ? choice.declaration().allows(Declaration.of(table.column(column.getAsInt())))
                        : !options.columns().isEmpty();
                if (!same
                        && options.types().keySet().stream()
                                .map(Names::fold)
                                .noneMatch(Names.fold(choice.name())::equals)) {
                    throw fixed("the column " + choice.name() + " of the given schema");
                }
            }
        }
        for (String name : options.columns()) {
            selection.taken(selection.position(name, PICKED), PICKED);
        }
        for (Exposure exposure : Exposure.values()) {
            for (String name : exposure.columns(options)) {
                if (!exposure.of(selection
                        .taken(selection.position(name, exposure.option), exposure.option)
                        .declaration())) {
                    throw fixed(
                            exposure == Exposure.CLEAR ? "leaving " + name + " in clear" : "a fingerprint of " + name);
                }
            }
        }
        options.types().forEach((name, type) -> {
            Choice column = selection.taken(selection.position(name, TYPED), TYPED);
            if (!Declaration.parse(type, "the type of " + name).allows(column.declaration())) {
                throw fixed("the type " + type + " of " + name);
            }
        });
        return selection.chosen;
    }

    private GyreException wouldLose(List<String> others) {
        List<String> kept = chosen.values().stream().map(Choice::name).toList();
        return new GyreException(
                ErrorCode.BAD_TEXT_FILE,
                sheet.name() + " has columns that the table lacks, which its schema would lose: "
                        + String.join(", ", others),
                Remedy.of("take the table's columns alone", Setting.COLUMNS, String.join(",", kept)));
    }

    private static GyreException fixed(String option) {
        return new GyreException(
                option + " differs from the table's schema, which an append cannot change; leave it out,"
                        + " or encrypt all the rows again with it");
    }

    /** The choices, by position in the sheet. */
    static SequencedMap<Integer, Choice> of(SourceRows sheet, CsvOptions options) throws IOException {
        ColumnSelection selection = new ColumnSelection(sheet, options);
        if (options.schema().isPresent()) {
            List<String> others =
                    selection.take(SchemaFile.read(options.schema().get()), "the schema");
            if (!others.isEmpty() && SchemaFile.isTable(options.schema().get())) {
                throw selection.wouldLose(others);
            }
            if (!others.isEmpty()) {
                options.notes().accept(sheet.name() + ": not in the schema, so left out: " + String.join(", ", others));
            }
        } else {
            for (int i = 0; i < sheet.names().size(); i++) {
                selection.chosen.put(i, new Choice(sheet.names().get(i), Declaration.NONE));
            }
        }
        selection.applyOptions(options.schema().isPresent());
        return selection.chosen;
    }

    /** Chooses the columns of a schema, and returns those of the sheet that nothing accounts for. */
    private List<String> take(List<Choice> schema, String source) {
        for (Choice choice : schema) {
            boolean wanted = options.columns().isEmpty()
                    || options.columns().stream().map(Names::fold).anyMatch(Names.fold(choice.name())::equals);
            if (wanted && chosen.put(position(choice.name(), source), choice) != null) {
                throw new GyreException("the schema names the column " + choice.name() + " twice; remove one");
            }
        }
        return IntStream.range(0, sheet.names().size())
                .filter(i -> !chosen.containsKey(i) && options.columns().isEmpty())
                .filter(sheet::matters)
                .mapToObj(i -> Cells.shorten(sheet.names().get(i)))
                .toList();
    }

    private void applyOptions(boolean hasSchema) {
        if (!options.columns().isEmpty()) {
            SequencedMap<Integer, Choice> picked = new LinkedHashMap<>();
            for (String name : options.columns()) {
                int position = position(name, PICKED);
                picked.put(position, taken(position, PICKED));
            }
            chosen = picked;
        }
        for (Map.Entry<String, String> type : options.types().entrySet()) {
            int position = position(type.getKey(), TYPED);
            Choice before = taken(position, TYPED);
            String where = "the type of " + type.getKey();
            Declaration declared = Declaration.parse(type.getValue(), where);
            declared = hasSchema ? declared.completed(where) : declared;
            for (Exposure exposure : Exposure.values()) {
                declared = exposure.of(before.declaration()) ? declared.showing(exposure) : declared;
            }
            chosen.put(position, new Choice(before.name(), declared));
        }
        for (Exposure exposure : Exposure.values()) {
            for (String name : exposure.columns(options)) {
                int position = position(name, exposure.option);
                Choice before = taken(position, exposure.option);
                chosen.put(
                        position, new Choice(before.name(), before.declaration().showing(exposure)));
            }
        }
    }

    private Choice taken(int position, String option) {
        Choice choice = chosen.get(position);
        if (choice == null) {
            throw new GyreException(option + " names " + sheet.names().get(position)
                    + ", which the schema or the choice of columns leaves out; add it there");
        }
        return choice;
    }

    private int position(String name, String source) {
        String wanted = Names.fold(CsvLine.trim(name));
        for (int i = 0; i < sheet.names().size(); i++) {
            if (Names.fold(sheet.names().get(i)).equals(wanted)) {
                return i;
            }
        }
        throw new GyreException(
                ErrorCode.UNDEFINED_COLUMN,
                source + " names the column " + Cells.quote(name) + ", which " + sheet.name()
                        + " does not have; its nearest is "
                        + Cells.quote(Names.nearest(name, sheet.names()).orElse("")));
    }
}
