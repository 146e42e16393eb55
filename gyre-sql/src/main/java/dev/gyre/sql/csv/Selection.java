package dev.gyre.sql.csv;

import dev.gyre.GyreException;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Schema;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which columns of a sheet to take, in what order and as what: the schema, then the options on top of it. */
final class Selection {
    /** A wanted column: its name in the table, and what is declared of it. */
    record Choice(String name, Declaration declaration) {}

    private static final long SCHEMA_FILE_BYTES = 1 << 20;

    private final Sheet sheet;
    private final CsvOptions options;
    private SequencedMap<Integer, Choice> chosen = new LinkedHashMap<>();

    private Selection(Sheet sheet, CsvOptions options) {
        this.sheet = sheet;
        this.options = options;
    }

    /** The choices, by position in the sheet. The schema of an {@code existing} table replaces a schema file. */
    static SequencedMap<Integer, Choice> of(Sheet sheet, CsvOptions options, @Nullable Schema existing)
            throws IOException {
        Selection selection = new Selection(sheet, options);
        if (existing != null) {
            selection.take(existing.columns().stream().map(Selection::choice).toList());
        } else if (options.schema().isPresent()) {
            selection.take(readSchema(options.schema().get()));
        } else {
            for (int i = 0; i < sheet.names().size(); i++) {
                selection.chosen.put(i, new Choice(sheet.names().get(i), Declaration.NONE));
            }
        }
        selection.applyOptions(existing != null || options.schema().isPresent());
        return selection.chosen;
    }

    private static Choice choice(Column column) {
        return new Choice(column.name(), Declaration.of(column));
    }

    private void take(List<Choice> schema) {
        for (Choice choice : schema) {
            boolean wanted = options.columns().isEmpty()
                    || options.columns().stream().map(Names::fold).anyMatch(Names.fold(choice.name())::equals);
            if (wanted && chosen.put(position(choice.name(), "the schema"), choice) != null) {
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
        String wanted = Names.fold(name.strip());
        for (int i = 0; i < sheet.names().size(); i++) {
            if (Names.fold(sheet.names().get(i)).equals(wanted)) {
                return i;
            }
        }
        throw new GyreException(source + " names the column " + Cells.quote(name) + ", which " + sheet.path()
                + " does not have; its nearest is "
                + Cells.quote(Names.nearest(name, sheet.names()).orElse("")));
    }

    /** Reads lines of {@code column=TYPE}; blank lines and those that start with # are passed over. */
    private static List<Choice> readSchema(Path path) throws IOException {
        TextFile file = TextFile.of(path, Optional.empty(), _ -> {});
        if (Files.size(path) > SCHEMA_FILE_BYTES) {
            throw new GyreException(path + " is over 1 MiB, which is too large for a schema");
        }
        List<String> lines;
        try (BufferedReader reader = file.open(0)) {
            lines = reader.readAllLines();
        } catch (CharacterCodingException e) {
            throw file.undecodable();
        }
        List<Choice> schema = IntStream.range(0, lines.size())
                .filter(i -> !lines.get(i).isBlank() && !lines.get(i).strip().startsWith("#"))
                .mapToObj(i -> parse(lines.get(i), path + ", line " + (i + 1)))
                .toList();
        if (schema.isEmpty() || schema.size() > Limits.COLUMNS) {
            throw new GyreException(
                    path + " must have 1 to " + Limits.COLUMNS + " lines of column=TYPE, as in age=uint8 not null");
        }
        return schema;
    }

    private static Choice parse(String line, String where) {
        int equals = line.lastIndexOf('=');
        if (equals < 0) {
            throw new GyreException(where + ": a schema has a line of column=TYPE for each column, as in"
                    + " age=uint8 not null; this one is " + Cells.quote(line));
        }
        String name = line.substring(0, equals).strip().replaceAll("^\"(.*)\"$", "$1");
        return new Choice(
                Dictionary.normalize(name),
                Declaration.parse(line.substring(equals + 1), where).completed(where));
    }
}
