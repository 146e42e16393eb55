package dev.gyre.sql;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Cost;
import dev.gyre.EncryptionKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.spi.Keys;
import dev.gyre.sql.csv.CsvEncryption;
import dev.gyre.sql.csv.CsvOutput;
import dev.gyre.sql.csv.QueryInputs;
import dev.gyre.sql.csv.TableInput;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.prepared.PreparedQuery;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.query.result.DecryptedResult;
import dev.gyre.sql.query.result.NamelessFile;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnInputs;
import dev.gyre.sql.table.DecryptedTable;
import dev.gyre.sql.table.HeldRows;
import dev.gyre.sql.table.Outputs;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;

/**
 * Encrypted tables: the owner encrypts a CSV file, a server runs SQL on it, and the owner decrypts the exact answer.
 *
 * <p>Tables stream, so memory does not grow with the rows. A file is written whole or not at all, and never in place of
 * an input or of a file of another kind. Bad input is a {@link GyreException} that names the cause.
 */
public final class Tables {
    private Tables() {}

    /** Encrypts every column, with inferred types. The file is Parquet, or CSV that may be gzipped or be a pipe. */
    public static void encrypt(Path csv, ClientKey key, Path table) throws IOException {
        encrypt(csv, key, table, CsvOptions.DEFAULTS, Progress.NONE);
    }

    /**
     * Encrypts as the options say. Progress is in rows. A public key needs a {@linkplain CsvOptions.Builder#schema
     * schema}, and takes no text columns but clear ones. A table that is there is replaced only by {@linkplain
     * CsvOptions.Builder#force force}.
     */
    public static void encrypt(Path csv, EncryptionKey key, Path table, CsvOptions options, Progress progress)
            throws IOException {
        new CsvEncryption(TableInput.of(csv), table, options, options.force(), progress).encrypt(key, _ -> {});
    }

    /**
     * Encrypts rows of Java objects, which it asks for once. Until they are all there they are kept in a temporary file,
     * encrypted under a throw-away key. Of the options, those that choose columns and types count.
     *
     * @param rows each value is null, a {@link Cell}, a boxed primitive, a {@code BigInteger}, {@code BigDecimal}, {@code
     *     String} or {@code UUID}, or a date or a timestamp of {@code java.time}
     */
    public static void encrypt(
            List<String> columns,
            Iterator<? extends List<?>> rows,
            EncryptionKey key,
            Path table,
            CsvOptions options,
            Progress progress)
            throws IOException {
        new CsvEncryption(TableInput.of(columns, rows), table, options, options.force(), progress)
                .encrypt(key, _ -> {});
    }

    /**
     * The same for the rows that a result set has left, which stays open.
     *
     * @throws IOException with the {@code SQLException} as its cause, if the rows cannot be read
     */
    public static void encrypt(ResultSet rows, EncryptionKey key, Path table, CsvOptions options, Progress progress)
            throws IOException {
        new CsvEncryption(TableInput.of(rows), table, options, options.force(), progress).encrypt(key, _ -> {});
    }

    /** As {@link #append(Path, ClientKey, Path, CsvOptions, Progress)}, for rows of Java objects. */
    public static long append(
            List<String> columns,
            Iterator<? extends List<?>> rows,
            ClientKey key,
            Path table,
            CsvOptions options,
            Progress progress)
            throws IOException {
        return new CsvEncryption(TableInput.of(columns, rows), table, options, options.force(), progress).append(key);
    }

    /** As {@link #append(Path, ClientKey, Path, CsvOptions, Progress)}, for the rows that a result set has left. */
    public static long append(ResultSet rows, ClientKey key, Path table, CsvOptions options, Progress progress)
            throws IOException {
        return new CsvEncryption(TableInput.of(rows), table, options, options.force(), progress).append(key);
    }

    /** Adds rows to a table in place, at a cost that does not grow with its rows. They must fit its schema. Returns how many it then has. Progress is in rows. */
    public static long append(Path csv, ClientKey key, Path table, CsvOptions options, Progress progress)
            throws IOException {
        return new CsvEncryption(TableInput.of(csv), table, options, options.force(), progress).append(key);
    }

    /**
     * Encrypts a table afresh in the newest format, with the changes that the options name. No clear value reaches the
     * disk. Progress is in rows.
     */
    public static RewriteSummary rewrite(Path table, ClientKey key, Path out, RewriteOptions options, Progress progress)
            throws IOException {
        return TableRewrite.run(table, key, out, options, progress);
    }

    /**
     * Runs a {@code SELECT} and writes its encrypted result.
     *
     * @param table one or more files of equal schema, which {@code FROM} calls {@code t} or by a file's base name
     */
    public static void query(List<Path> table, String sql, Engine engine, Path result) throws IOException {
        query(table, sql, engine, result, Progress.NONE);
    }

    /** As {@link #query(List, String, Engine, Path, QueryOptions, Progress)}, with the default options. */
    public static void query(List<Path> table, String sql, Engine engine, Path result, Progress progress)
            throws IOException {
        query(table, sql, engine, result, QueryOptions.defaults(), progress);
    }

    /**
     * As {@link #query(List, String, Engine, Path)}. Progress is in bootstraps, and a scan counts as the bootstraps that
     * would take as long.
     *
     * @throws java.util.concurrent.CancellationException if the thread is interrupted
     */
    public static void query(
            List<Path> table, String sql, Engine engine, Path result, QueryOptions options, Progress progress)
            throws IOException {
        Query.cancellable(() -> {
            Outputs.requireReplaceable(
                    result,
                    FileKind.RESULT,
                    Stream.concat(
                                    table.stream(),
                                    options.tables().values().stream().flatMap(List::stream))
                            .toList());
            try (Query query = Query.prepare(sql, table, options)) {
                AtomicFile.replace(result, out -> query.run(engine, out, progress));
            }
            return result;
        });
    }

    /**
     * Plans a {@code SELECT} and encrypts its constants, so that the server that {@linkplain #query(List, Path, Engine,
     * Path, QueryOptions, Progress) runs it} sees only its shape. It reads the table's head and dictionaries, and no rows.
     *
     * @return all that the server can read of the query, a line at a time
     */
    public static List<String> prepare(List<Path> table, String sql, ClientKey key, Path prepared, QueryOptions options)
            throws IOException {
        Outputs.requireReplaceable(prepared, FileKind.PREPARED, table);
        PreparedQuery query = Query.hide(sql, table, key, options).query();
        AtomicFile.replace(prepared, query::write);
        return query.disclosure();
    }

    /** Runs a {@linkplain #prepare prepared} query, which is refused on any table but the one that it was made for. */
    public static void query(
            List<Path> table, Path prepared, Engine engine, Path result, QueryOptions options, Progress progress)
            throws IOException {
        Query.cancellable(() -> {
            Outputs.requireReplaceable(result, FileKind.RESULT, table);
            try (Query query = Query.of(PreparedQuery.read(prepared), table, options)) {
                AtomicFile.replace(result, out -> query.run(engine, out, progress));
            }
            return result;
        });
    }

    /** The answer that encrypting a CSV file and querying it would give, from the same plan with nothing encrypted. */
    public static Rows simulate(Path csv, String sql, CsvOptions options) throws IOException {
        return simulate(csv, Map.of(), sql, options);
    }

    /** The same, with further CSV files that {@code FROM} calls by these names. An option that names a column holds for each file that has it. */
    public static Rows simulate(Path csv, Map<String, Path> further, String sql, CsvOptions options)
            throws IOException {
        ClientKey key = Keys.simulated();
        QueryInputs inputs = QueryInputs.open(csv, further, options, sql);
        try (Engine engine =
                        Engine.open(key.serverKey(), EngineOptions.defaults().withDevices("cpu"));
                Query query = Query.prepare(
                        sql,
                        inputs.main(),
                        csv.toString(),
                        inputs.further(),
                        key,
                        QueryOptions.defaults(),
                        Progress.NONE);
                CellCursor answer = CellCursor.open(
                        "the result", NamelessFile.of(out -> query.run(engine, out, Progress.NONE)), key)) {
            return new HeldRows(answer.remaining().columns(), answer.remaining().toList());
        }
    }

    /** A sentence for each step of a query on an engine's devices, for people to read. The engine may have any key. */
    public static List<String> explain(List<Path> table, String sql, Engine engine) throws IOException {
        return explain(table, sql, engine, QueryOptions.defaults());
    }

    /** As {@link #explain(List, String, Engine)}, for a query with these options. */
    public static List<String> explain(List<Path> table, String sql, Engine engine, QueryOptions options)
            throws IOException {
        try (Query query = Query.prepare(sql, table, options)) {
            return query.explain(engine).steps();
        }
    }

    /** What a query would take on an engine's devices. The engine may have any key. */
    public static Cost cost(List<Path> table, String sql, Engine engine) throws IOException {
        try (Query query = Query.prepare(sql, table, QueryOptions.defaults())) {
            QueryCost plan = query.explain(engine).cost();
            return new Cost(plan.bootstraps(), plan.layers(), plan.memoryBytes());
        }
    }

    /**
     * Columns of a table as the inputs of a {@link dev.gyre.Program}, under the names as given. It needs no key, and reads all
     * their rows into the heap, in their small stored form.
     *
     * <p>A decimal is its digits, a date its days since 1970, a timestamp its ticks since 1970, an enum its place in its
     * list, and text its place in the dictionary. <b>A NULL is 0</b>: the name {@code "age.present"} gives booleans that are
     * true where {@code age} is not NULL.
     *
     * @param table one or more files of equal schema
     * @throws GyreException if a column is unknown, is a varchar or clear text, or is text from several files or appends
     */
    public static Map<String, Ciphertext> inputs(List<Path> table, String... columns) throws IOException {
        Map<String, Ciphertext> inputs = new LinkedHashMap<>();
        try (Table files = Table.open(table)) {
            for (String column : columns) {
                inputs.put(column, ColumnInputs.read(files, column));
            }
        }
        return Collections.unmodifiableMap(inputs);
    }

    /** Checks every checksum of a table, and says what it shows without a key. */
    public static TableSummary inspect(Path table) throws IOException {
        try (TableFile file = TableFile.open(table)) {
            file.verify();
            SequencedMap<String, String> types = new LinkedHashMap<>();
            Map<String, Integer> dictionarySizes = new HashMap<>();
            for (int i = 0; i < file.schema().size(); i++) {
                Column column = file.schema().column(i);
                types.put(column.name(), column.declaration());
                if (column.hasDictionary()) {
                    dictionarySizes.put(column.name(), file.dictionarySize(i));
                }
            }
            return new TableSummary(file.rows(), types, dictionarySizes);
        }
    }

    /**
     * The rows of a result or of a table. The key and every checksum are checked now; each visit of the rows reads and
     * decrypts the file, which must stay where it is.
     */
    public static Rows decrypt(Path file, ClientKey key) throws IOException {
        FileKind kind;
        try (ContainerReader container = ContainerReader.open(file, FileKind.RESULT, FileKind.TABLE)) {
            kind = container.header().kind();
        }
        return kind == FileKind.TABLE ? DecryptedTable.open(file, key) : DecryptedResult.open(file, key);
    }

    /** A cursor over the rows of a result or of a table, with their types. The key and every checksum are checked now. */
    public static Cursor cursor(Path file, ClientKey key) throws IOException {
        return CellCursor.open(file, key);
    }

    /** As {@link #cursor(Path, ClientKey)}, on a channel that closes with the cursor. The name is for messages. */
    public static Cursor cursor(String name, SeekableByteChannel file, ClientKey key) throws IOException {
        return CellCursor.open(name, file, key);
    }

    /**
     * Writes rows as CSV, and leaves the writer open. Text that a spreadsheet would run as a formula gets an apostrophe
     * before it, and control characters are spelled out; the {@link Cell}s themselves are exact.
     */
    public static void writeCsv(Rows rows, Writer out) throws IOException {
        CsvOutput.SAFE.write(rows, out);
    }
}
