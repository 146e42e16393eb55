package dev.gyre.sql.query.plan;

import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableFile;
import dev.gyre.tfhe.ring.Ring;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * All that planning knows of a table. Equal catalogs give equal plans.
 *
 * @param names what {@code FROM} may call it, besides {@code t}
 * @param stripes of each stored plane. Each row group starts a new one
 * @param dictionarySizes for each column that has dictionaries, the size of its largest in any file
 * @param underPublicKey whether any of its rows were encrypted with a public key, and so are not the key holder's own
 * @param evenPlanes whether all its files hold planes, under one kind of key, as a scan needs of a table that it joins
 * @param joined in a fragment, the columns that its joins add, by their ids
 * @param lookupRows the room in the result of a small lookup, or 0
 */
public record Catalog(
        List<String> names,
        Schema schema,
        long rows,
        long stripes,
        List<Integer> dictionarySizes,
        boolean underPublicKey,
        boolean evenPlanes,
        Map<Integer, JoinedColumn> joined,
        int lookupRows) {
    public Catalog(
            List<String> names, Schema schema, long rows, List<Integer> dictionarySizes, boolean underPublicKey) {
        this(names, schema, rows, Math.ceilDiv(rows, Ring.N), dictionarySizes, underPublicKey, true, Map.of(), 0);
    }

    /** The same table under other names. */
    public Catalog named(List<String> names) {
        return new Catalog(
                names, schema, rows, stripes, dictionarySizes, underPublicKey, evenPlanes, joined, lookupRows);
    }

    /** Whether the key holder cannot simply be sent all rows, so that dear work at the server is worth its price. */
    boolean keepsRows() {
        return underPublicKey || lookupRows > 0;
    }

    /** The rows that some joins make of a table's. */
    Catalog joining(List<ClearJoin> joins) {
        Map<Integer, JoinedColumn> added = new HashMap<>();
        boolean others = underPublicKey;
        for (ClearJoin join : joins) {
            ClearJoin.Source source = join.source();
            others |= source.encrypted() && source.catalog().underPublicKey();
            for (int i = 0; i < join.ids().size(); i++) {
                int place = i % source.width();
                added.put(
                        join.ids().get(i),
                        new JoinedColumn(
                                source,
                                place == 0 ? -1 : source.columns().get(place - 1),
                                join.ids().get(i - place)));
            }
        }
        return new Catalog(
                names,
                schema,
                Math.multiplyExact(rows, ClearJoin.repeats(joins)),
                stripes,
                dictionarySizes,
                others,
                evenPlanes,
                added,
                lookupRows);
    }

    /** A stored or a joined column, by its id. */
    public Column column(int id) {
        JoinedColumn added = joined.get(id);
        return added == null ? schema.column(id) : added.declared();
    }

    /** That of a stored or a joined column, by its id. */
    public int dictionarySize(int id) {
        JoinedColumn added = joined.get(id);
        return added == null
                ? dictionarySizes.get(id)
                : added.source().catalog().dictionarySize(added.column());
    }

    public static Catalog of(List<TableFile> files) {
        Schema schema = files.getFirst().schema();
        return new Catalog(
                files.stream().map(file -> baseName(file.name())).distinct().toList(),
                schema,
                files.stream().mapToLong(TableFile::rows).sum(),
                files.stream()
                        .flatMapToLong(file -> IntStream.range(0, file.groups())
                                .mapToLong(group -> Math.ceilDiv(file.rows(group), Ring.N)))
                        .sum(),
                IntStream.range(0, schema.size())
                        .mapToObj(column -> schema.column(column).hasDictionary()
                                ? files.stream()
                                        .mapToInt(file -> file.dictionarySize(column))
                                        .max()
                                        .orElseThrow()
                                : 0)
                        .toList(),
                files.stream().anyMatch(TableFile::underPublicKey),
                files.stream()
                        .allMatch(file -> file.hasPlanes()
                                && file.underPublicKey() == files.getFirst().underPublicKey()),
                Map.of(),
                0);
    }

    /** A file's name without its folders and its last extension, {@code .gz} aside. */
    public static String baseName(String path) {
        String name = path.substring(Math.max(path.lastIndexOf('/'), path.lastIndexOf(File.separatorChar)) + 1)
                .replaceFirst("(?<=.)\\.gz$", "");
        return name.lastIndexOf('.') > 0 ? name.substring(0, name.lastIndexOf('.')) : name;
    }
}
