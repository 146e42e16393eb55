package dev.gyre.sql.query;

import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.table.Table;
import java.util.List;
import java.util.stream.Stream;

/** An open table, and all that {@code FROM} may call it. If two tables have one name, it means the first. */
public record NamedTable(List<String> names, Table table) {
    /** The table of a query that goes by {@code t}, or by the base name of any of these paths. */
    public static NamedTable main(List<String> paths, Table table) {
        return new NamedTable(mainNames(paths), table);
    }

    static List<String> mainNames(List<String> paths) {
        return Stream.concat(paths.stream().map(Catalog::baseName), Stream.of("t"))
                .distinct()
                .toList();
    }

    Catalog catalog() {
        return Catalog.of(table.files()).named(names);
    }
}
