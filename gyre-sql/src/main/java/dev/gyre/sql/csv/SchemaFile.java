package dev.gyre.sql.csv;

import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.csv.ColumnSelection.Choice;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.TableFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A schema: an encrypted table, or lines of {@code column=TYPE} with # before comments. */
final class SchemaFile {
    private static final long MAX_BYTES = 1 << 20;
    private static final Pattern ENUM = Pattern.compile("(?i)=\\s*enum\\s*\\(");

    private SchemaFile() {}

    static boolean isTable(Path path) throws IOException {
        return Files.isRegularFile(path) && TableFile.isGyreFile(path);
    }

    /** Whether the schema is the word of this key's owner: a text that they named, or a table that vouches for it. */
    static boolean isOwners(Path path, ClientKey key) throws IOException {
        if (!isTable(path)) {
            return true;
        }
        try (TableFile table = TableFile.open(path)) {
            return table.isUnder(key) && table.ownedBy(key).vouchesForSchema();
        }
    }

    static List<Choice> read(Path path) throws IOException {
        if (isTable(path)) {
            try (TableFile table = TableFile.open(path)) {
                return Choice.of(table.schema());
            }
        }
        if (Files.exists(path)
                && Files.readAttributes(path, BasicFileAttributes.class).isOther()) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED,
                    path + " is a pipe or a device, but a schema is read more than once; save it first");
        }
        TextFile file = TextFile.of(new RowFile(path), Optional.empty());
        if (Files.size(path) > MAX_BYTES) {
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
        // A name may hold an equals sign, and so may the list of an enum.
        Matcher listed = ENUM.matcher(line);
        int equals = listed.find() ? listed.start() : line.lastIndexOf('=');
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
