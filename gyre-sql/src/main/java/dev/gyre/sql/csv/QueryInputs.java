package dev.gyre.sql.csv;

import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.Names;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The CSV files of one query. An option that names a column holds for each file that has such a column. A schema, and
 * the numbers of lines, are the main file's alone.
 *
 * @param further by the names that {@code FROM} calls them
 */
public record QueryInputs(CsvTable main, Map<String, CsvTable> further) {
    public static QueryInputs open(Path main, Map<String, Path> further, CsvOptions options, String sql)
            throws IOException {
        Map<String, CsvTable> tables = new LinkedHashMap<>();
        Set<String> elsewhere = new HashSet<>();
        for (Map.Entry<String, Path> file : further.entrySet()) {
            Set<String> columns = columns(file.getValue(), only(options, _ -> false, false));
            elsewhere.addAll(columns);
            tables.put(
                    file.getKey(),
                    CsvTable.openForQuery(file.getValue(), only(options, columns::contains, false), sql));
        }
        if (further.isEmpty()) {
            return new QueryInputs(CsvTable.openForQuery(main, options, sql), tables);
        }
        // A name that no file has is left to the main one, which refuses it.
        elsewhere.removeAll(columns(main, only(options, _ -> false, true)));
        return new QueryInputs(
                CsvTable.openForQuery(main, only(options, name -> !elsewhere.contains(name), true), sql), tables);
    }

    private static Set<String> columns(Path file, CsvOptions options) throws IOException {
        CsvOptions quiet = options.toBuilder(_ -> true, true).notes(_ -> {}).build();
        return new Sheet(file, quiet).names().stream().map(Names::fold).collect(Collectors.toSet());
    }

    private static CsvOptions only(CsvOptions options, Predicate<String> columns, boolean main) {
        return options.toBuilder(name -> columns.test(Names.fold(CsvLine.trim(name))), main)
                .build();
    }
}
