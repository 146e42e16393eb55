package dev.gyre.sql.csv;

import dev.gyre.GyreException;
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
final class Selection {
    /** A wanted column: its name in the table, and what is declared of it. */
    record Choice(String name, Declaration declaration) {
        static List<Choice> of(Schema schema) {
            return schema.columns().stream()
                    .map(column -> new Choice(column.name(), Declaration.of(column)))
                    .toList();
        }
    }

    private final Sheet sheet;
    private final CsvOptions options;
    private SequencedMap<Integer, Choice> chosen = new LinkedHashMap<>();

    private Selection(Sheet sheet, CsvOptions options) {
        this.sheet = sheet;
        this.options = options;
    }

    /**
     * The choices for rows that join a table. The flags that made the table may be given again, but cannot change it.
     */
    static SequencedMap<Integer, Choice> toAppend(Sheet sheet, CsvOptions options, Schema table) throws IOException {
        Selection selection = new Selection(sheet, options);
        selection.take(Choice.of(table), "the table's schema");
        if (selection.chosen.size() != table.size()) {
            throw fixed("--columns");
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
                    throw fixed("the column " + choice.name() + " in --schema");
                }
            }
        }
        for (String name : options.columns()) {
            selection.taken(selection.position(name, "--columns"), "--columns");
        }
        for (String name : options.clear()) {
            if (!selection
                    .taken(selection.position(name, "--clear"), "--clear")
                    .declaration()
                    .clear()) {
                throw fixed("--clear " + name);
            }
        }
        options.types().forEach((name, type) -> {
            Choice column = selection.taken(selection.position(name, "--type"), "--type");
            if (!Declaration.parse(type, "--type " + name).allows(column.declaration())) {
                throw fixed("--type " + name + "=" + type);
            }
        });
        return selection.chosen;
    }

    private static GyreException fixed(String flag) {
        return new GyreException(flag + " differs from the table's schema, which an append cannot change; leave it out,"
                + " or encrypt all the rows again with it");
    }

    /** The choices, by position in the sheet. */
    static SequencedMap<Integer, Choice> of(Sheet sheet, CsvOptions options) throws IOException {
        Selection selection = new Selection(sheet, options);
        if (options.schema().isPresent()) {
            selection.take(SchemaFile.read(options.schema().get()), "--schema");
        } else {
            for (int i = 0; i < sheet.names().size(); i++) {
                selection.chosen.put(i, new Choice(sheet.names().get(i), Declaration.NONE));
            }
        }
        selection.applyOptions(options.schema().isPresent());
        return selection.chosen;
    }

    private void take(List<Choice> schema, String source) {
        for (Choice choice : schema) {
            boolean wanted = options.columns().isEmpty()
                    || options.columns().stream().map(Names::fold).anyMatch(Names.fold(choice.name())::equals);
            if (wanted && chosen.put(position(choice.name(), source), choice) != null) {
                throw new GyreException("the schema names the column " + choice.name() + " twice; remove one");
            }
        }
        List<String> others = IntStream.range(0, sheet.names().size())
                .filter(i -> !chosen.containsKey(i) && sheet.isNamed(i))
                .mapToObj(sheet.names()::get)
                .toList();
        if (!others.isEmpty() && options.columns().isEmpty()) {
            options.notes().accept(sheet.path() + ": not in the schema, so left out: " + String.join(", ", others));
        }
    }

    private void applyOptions(boolean hasSchema) {
        if (!options.columns().isEmpty()) {
            SequencedMap<Integer, Choice> picked = new LinkedHashMap<>();
            for (String name : options.columns()) {
                int position = position(name, "--columns");
                picked.put(position, taken(position, "--columns"));
            }
            chosen = picked;
        }
        for (Map.Entry<String, String> type : options.types().entrySet()) {
            int position = position(type.getKey(), "--type");
            Choice before = taken(position, "--type");
            String where = "--type " + type.getKey();
            Declaration declared = Declaration.parse(type.getValue(), where);
            declared = hasSchema ? declared.completed(where) : declared;
            chosen.put(
                    position,
                    new Choice(before.name(), before.declaration().clear() ? declared.inTheClear() : declared));
        }
        for (String name : options.clear()) {
            int position = position(name, "--clear");
            Choice before = taken(position, "--clear");
            chosen.put(position, new Choice(before.name(), before.declaration().inTheClear()));
        }
    }

    private Choice taken(int position, String flag) {
        Choice choice = chosen.get(position);
        if (choice == null) {
            throw new GyreException(flag + " names " + sheet.names().get(position)
                    + ", which --columns or --schema leaves out; add it there");
        }
        return choice;
    }

    private int position(String name, String source) {
        String wanted = Names.fold(Line.trim(name));
        for (int i = 0; i < sheet.names().size(); i++) {
            if (Names.fold(sheet.names().get(i)).equals(wanted)) {
                return i;
            }
        }
        throw new GyreException(source + " names the column " + Cells.quote(name) + ", which " + sheet.path()
                + " does not have; its nearest is "
                + Cells.quote(Names.nearest(name, sheet.names()).orElse("")));
    }
}
