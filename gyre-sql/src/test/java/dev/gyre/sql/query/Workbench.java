package dev.gyre.sql.query;

import static java.util.stream.Collectors.joining;

import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.Engine;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.container.AtomicFile;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Rows;
import dev.gyre.sql.csv.CsvFixture;
import dev.gyre.sql.query.prepared.PreparedQuery;
import dev.gyre.sql.query.result.DecryptedResult;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Encryption;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableSource;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An owner and a server in one: encrypts the parts of a table, queries them, and decrypts. */
public final class Workbench implements AutoCloseable {
    private final Path folder;
    private final ClientKey key;
    private final Engine engine;
    private final List<Path> files = new ArrayList<>();
    private final Map<String, Path> further = new LinkedHashMap<>();
    private EncryptionKey encryptionKey;
    private int groupRows = Limits.GROUP_ROWS;
    private long splitRows = Long.MAX_VALUE;
    private QueryOptions options = QueryOptions.defaults();
    private Query.Outcome outcome = new Query.Outcome(0, 0, 0);
    private boolean hiding;

    public Workbench(Path folder, ClientKey key, ServerKey.Feature... features) {
        this.folder = folder;
        this.key = key;
        this.encryptionKey = key;
        this.engine = Engine.open(key.serverKey(features));
    }

    /** Makes row groups and splits small, so that a few rows cross their edges. */
    public Workbench inPieces(int groupRows, long splitRows) {
        this.groupRows = groupRows;
        this.splitRows = splitRows;
        return this;
    }

    /** Encrypts later files under the public key. */
    public Workbench underPublicKey() {
        this.encryptionKey = key.publicKey();
        return this;
    }

    /** Runs later queries with these options. */
    public Workbench with(QueryOptions options) {
        this.options = options;
        return this;
    }

    /** Prepares later queries, so that the server does not see their constants, or no longer does. */
    public Workbench hiding(boolean hiding) {
        this.hiding = hiding;
        return this;
    }

    /** The prepared file of a query. */
    public byte[] hide(String sql) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Query.hide(sql, files, key, withFurther()).query().write(bytes);
        return bytes.toByteArray();
    }

    /** The server's side of a prepared file. */
    public Query open(byte[] prepared) throws IOException {
        PreparedQuery query = PreparedQuery.read("q.gyre", new ByteArrayInputStream(prepared));
        return Query.of(tables(), query, options, splitRows);
    }

    private QueryOptions withFurther() {
        QueryOptions all = options;
        for (Map.Entry<String, Path> table : further.entrySet()) {
            all = all.withTable(table.getKey(), List.of(table.getValue()));
        }
        return all;
    }

    public Workbench add(String csv) throws IOException {
        return add(csv, CsvOptions.builder().narrow().build());
    }

    public Workbench add(String csv, CsvOptions options) throws IOException {
        return add(CsvFixture.open(Files.writeString(folder.resolve("part.csv"), csv), options));
    }

    public Workbench add(TableSource source) throws IOException {
        files.add(folder.resolve(files.isEmpty() ? "people.gyre" : "part" + files.size() + ".gyre"));
        new Encryption(groupRows, (_, _) -> {}, true).encrypt(source, Encrypter.of(encryptionKey), files.getLast());
        return this;
    }

    /** Adds a further table, or replaces the one of this name. */
    public Workbench table(String name, String csv, CsvOptions options) throws IOException {
        return table(name, CsvFixture.open(Files.writeString(folder.resolve("part.csv"), csv), options));
    }

    public Workbench table(String name, TableSource source) throws IOException {
        Path file = folder.resolve("table-" + name + ".gyre");
        new Encryption(groupRows, (_, _) -> {}, true).encrypt(source, Encrypter.of(encryptionKey), file);
        further.put(name, file);
        return this;
    }

    /** Adds rows to the last file. */
    public Workbench append(TableSource source) throws IOException {
        new Encryption(groupRows, (_, _) -> {}, true).append(_ -> source, key, files.getLast());
        return this;
    }

    public List<Path> files() {
        return files;
    }

    public Engine engine() {
        return engine;
    }

    public Path result() {
        return folder.resolve("result.gyre");
    }

    /** What the last query ran. */
    public Query.Outcome outcome() {
        return outcome;
    }

    public long bootstraps() {
        return outcome.bootstraps();
    }

    public Query prepare(String sql) throws IOException {
        if (hiding) {
            return open(hide(sql));
        }
        return Query.prepare(tables(), sql, options, splitRows);
    }

    private List<NamedTable> tables() throws IOException {
        List<NamedTable> tables = new ArrayList<>();
        for (Map.Entry<String, Path> table : further.entrySet()) {
            tables.add(new NamedTable(List.of(table.getKey()), Table.open(List.of(table.getValue()))));
        }
        if (!files.isEmpty()) {
            tables.add(NamedTable.main(files.stream().map(Path::toString).toList(), Table.open(files)));
        }
        return tables;
    }

    public Explanation explain(String sql) throws IOException {
        try (Query query = prepare(sql)) {
            return query.explain(engine);
        }
    }

    public Rows query(String sql) throws IOException {
        try (Query query = prepare(sql)) {
            AtomicFile.replace(result(), out -> outcome = query.run(engine, out, Progress.NONE));
        }
        return DecryptedResult.open(result(), key);
    }

    /** The answer on one line: cells between commas, rows between semicolons. */
    public String ask(String sql) throws IOException {
        return text(query(sql).toList());
    }

    public static String text(List<List<Cell>> rows) {
        return rows.stream()
                .map(row -> row.stream()
                        .map(cell -> cell.equals(Cell.NULL) ? "NULL" : cell.toString())
                        .collect(joining(",")))
                .collect(joining("; "));
    }

    @Override
    public void close() {
        engine.close();
    }
}
