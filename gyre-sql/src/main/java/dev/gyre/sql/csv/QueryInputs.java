package dev.gyre.sql.csv;

import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.TableSource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The CSV or Parquet files of one query. An option that names a column holds for each file that has such a column. A schema, and
 * the numbers of lines, are the main file's alone.
 *
 * @param further by the names that {@code FROM} calls them
 */
public record QueryInputs(TableSource main, Map<String, TableSource> further) {
    public static QueryInputs open(Path path, Map<String, Path> further, CsvOptions options, String sql)
            throws IOException {
        RowFile main = new RowFile(path);
        Map<String, TableSource> tables = new LinkedHashMap<>();
        Set<String> elsewhere = new HashSet<>();
        for (Map.Entry<String, Path> file : further.entrySet()) {
            RowFile rows = new RowFile(file.getValue());
            Set<String> columns = columns(rows, only(options, _ -> false, false));
            elsewhere.addAll(columns);
            tables.put(file.getKey(), forQuery(rows, only(options, columns::contains, false), sql));
        }
        if (further.isEmpty()) {
            return new QueryInputs(forQuery(main, options, sql), tables);
        }
        // A name that no file has is left to the main one, which refuses it.
        elsewhere.removeAll(columns(main, only(options, _ -> false, true)));
        return new QueryInputs(forQuery(main, only(options, name -> !elsewhere.contains(name), true), sql), tables);
    }

    /** A column that cannot be read is left out, unless the query may use it. */
    private static TableSource forQuery(RowFile file, CsvOptions options, String sql) throws IOException {
        SourceRows rows = file.rows(options);
        return rows.table(ColumnSelection.of(rows, options), options, new Mentions(sql), false);
    }

    private static Set<String> columns(RowFile file, CsvOptions options) throws IOException {
        CsvOptions quiet = options.toBuilder(_ -> true, true).notes(_ -> {}).build();
        return file.rows(quiet).names().stream().map(Names::fold).collect(Collectors.toSet());
    }

    private static CsvOptions only(CsvOptions options, Predicate<String> columns, boolean main) {
        return options.toBuilder(name -> columns.test(Names.fold(CsvLine.trim(name))), main)
                .build();
    }
}
