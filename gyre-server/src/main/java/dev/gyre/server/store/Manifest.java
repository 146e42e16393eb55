package dev.gyre.server.store;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.api.ColumnInfo;
import dev.gyre.server.api.KeyInfo;
import dev.gyre.server.api.TableInfo;
import dev.gyre.sql.table.Names;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that one owner holds at one moment, with the names of its files. It is immutable. */
public record Manifest(int format, List<StoredKey> keys, List<StoredTable> tables) {
    static final Manifest EMPTY = new Manifest(1, List.of(), List.of());

    /** A server key, with its id as text. */
    public record StoredKey(String id, String file, long bytes) {
        public KeyInfo info() {
            return new KeyInfo(id, bytes);
        }
    }

    /** One file of a table. */
    public record StoredFile(String file, long bytes, long rows, boolean publicKey) {}

    /** A table, whose files are in the order in which they came. */
    public record StoredTable(String name, String key, List<ColumnInfo> columns, List<StoredFile> files) {
        /** A table only grows until it is replaced, so its last file names one state of it for ever. */
        public String version() {
            return files.getLast().file();
        }

        public TableInfo info() {
            return new TableInfo(
                    name,
                    version(),
                    files.stream().mapToLong(StoredFile::rows).sum(),
                    files.stream().mapToLong(StoredFile::bytes).sum(),
                    files.size(),
                    key,
                    files.stream().anyMatch(StoredFile::publicKey),
                    columns);
        }

        StoredTable plus(StoredFile file) {
            return new StoredTable(
                    name,
                    key,
                    columns,
                    Stream.concat(files.stream(), Stream.of(file)).toList());
        }

        private StoredTable at(Set<String> versions) {
            for (int i = 0; i < files.size(); i++) {
                if (versions.contains(files.get(i).file())) {
                    return new StoredTable(name, key, columns, files.subList(0, i + 1));
                }
            }
            return this;
        }
    }

    /** Names match as they do in SQL: without regard to case. */
    public Optional<StoredTable> find(String name) {
        String wanted = Names.fold(name);
        return tables.stream()
                .filter(table -> Names.fold(table.name()).equals(wanted))
                .findFirst();
    }

    public StoredTable table(String name) {
        requireName(name);
        return find(name)
                .orElseThrow(() -> new GyreException(
                        ErrorCode.UNDEFINED_TABLE,
                        "there is no table " + name
                                + Names.nearest(
                                                name,
                                                tables.stream()
                                                        .map(StoredTable::name)
                                                        .toList())
                                        .map(near -> "; did you mean " + near + "?")
                                        .orElse(", nor any other yet")));
    }

    /** The same, without the files that were added to tables after these versions of them. */
    public Manifest at(Set<String> versions) {
        Manifest earlier = new Manifest(
                format, keys, tables.stream().map(table -> table.at(versions)).toList());
        if (!earlier.tables.stream().map(StoredTable::version).toList().containsAll(versions)) {
            throw new GyreException(
                    ErrorCode.IN_USE,
                    "a table was replaced or dropped after this query was prepared; run the query again");
        }
        return earlier;
    }

    Manifest with(StoredTable table) {
        return new Manifest(
                format,
                keys,
                Stream.concat(without(table.name()).tables.stream(), Stream.of(table))
                        .sorted(Comparator.comparing(StoredTable::name))
                        .toList());
    }

    Manifest without(String name) {
        StoredTable dropped = find(name).orElse(null);
        return new Manifest(
                format,
                keys,
                tables.stream().filter(table -> !table.equals(dropped)).toList());
    }

    Manifest withKeys(List<StoredKey> keys) {
        return new Manifest(format, List.copyOf(keys), tables);
    }

    Set<String> files() {
        return Stream.concat(
                        keys.stream().map(StoredKey::file),
                        tables.stream().flatMap(table -> table.files().stream()).map(StoredFile::file))
                .collect(Collectors.toSet());
    }

    static void requireName(String name) {
        if (name.isBlank()
                || name.length() > ServiceLimits.NAME_LENGTH
                || name.chars().anyMatch(Character::isISOControl)) {
            throw new GyreException(
                    "a table's name is 1 to " + ServiceLimits.NAME_LENGTH + " characters, with no control character");
        }
    }
}
