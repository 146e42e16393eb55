package dev.gyre.sql.csv;

import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.Schema;
import java.io.IOException;
import java.nio.file.Path;

/** Opens a plain CSV file as typed rows, with nothing to close. */
public final class CsvFixture {
    private CsvFixture() {}

    public static CsvTable open(Path path, CsvOptions options) throws IOException {
        Sheet sheet = sheet(path, options);
        return sheet.table(ColumnSelection.of(sheet, options), options, _ -> true, false);
    }

    /** Reads rows that are to join a table of this schema. */
    public static CsvTable openToAppend(Path path, CsvOptions options, Schema table) throws IOException {
        Sheet sheet = sheet(path, options);
        return sheet.table(ColumnSelection.toAppend(sheet, options, table), options, _ -> true, true);
    }

    private static Sheet sheet(Path path, CsvOptions options) throws IOException {
        return new Sheet(TextFile.of(new RowFile(path), options.encoding()), options);
    }
}
