package dev.gyre.sql.csv;

import dev.gyre.container.IoFunction;
import dev.gyre.sql.CsvOptions;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.util.Iterator;
import java.util.List;

/** Rows to encrypt, which are not touched until the table is known to be free for them. */
public final class TableInput {
    /** The files that it reads. */
    final List<Path> files;

    final IoFunction<CsvOptions, SourceRows> opener;

    private TableInput(List<Path> files, IoFunction<CsvOptions, SourceRows> opener) {
        this.files = files;
        this.opener = opener;
    }

    /** Parquet, or CSV that may be gzipped or come through a pipe. */
    public static TableInput of(Path file) {
        return new TableInput(List.of(file), options -> new RowFile(file).rows(options));
    }

    public static TableInput of(List<String> columns, Iterator<? extends List<?>> rows) {
        return new TableInput(List.of(), _ -> new IteratorRows(List.copyOf(columns), rows));
    }

    public static TableInput of(ResultSet rows) {
        return new TableInput(List.of(), _ -> new JdbcRows(rows));
    }
}
