package dev.gyre.server.client;

import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.Remedy;
import dev.gyre.server.api.ColumnInfo;
import dev.gyre.server.api.TableInfo;
import dev.gyre.server.api.TableOutline;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Cursor;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.NamedTable;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.prepared.Preparation;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;

/** The key holder's side of a query: it prepares, sends bytes with no SQL in them, and decrypts. Any number of threads may use it. */
public final class KeyHolder {
    /** The outlines that are kept. */
    private static final int CACHED = 64;

    private record Outline(String version, TableOutline table) {}

    /** A query that is prepared for some tables as they were at one moment, and not yet sent. */
    public record Request(Preparation preparation, List<TableInfo> tables) {
        /** The answer's. */
        public List<Cursor.Heading> columns() {
            return preparation.answer().stream()
                    .map(column -> new Cursor.Heading(
                            column.name(), Cursor.Type.valueOf(column.type().name()), column.scale()))
                    .toList();
        }

        /** The {@linkplain ColumnInfo#bits bits} of the widest stored column that has this one's name, or 0. */
        public int storedBits(Cursor.Heading column) {
            return tables.stream()
                    .flatMap(table -> table.columns().stream())
                    .filter(stored -> stored.name().equalsIgnoreCase(column.name()))
                    .mapToInt(ColumnInfo::bits)
                    .max()
                    .orElse(0);
        }
    }

    private final ServerConnection server;
    private final RemoteQueries queries;
    private final ClientKey key;
    private final QueryOptions options;
    private final SequencedMap<String, Outline> outlines = new LinkedHashMap<>();

    public KeyHolder(ServerConnection server, RemoteQueries queries, ClientKey key, QueryOptions options) {
        this.server = server;
        this.queries = queries;
        this.key = key;
        this.options = options;
    }

    /** What the server says that it holds. Nothing authenticates this list. */
    public List<TableInfo> tables() {
        try {
            return new RemoteStore(server).tables();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Plans a query on the tables as they are now. It picks them from the server's list, so that no other word of the SQL
     * gets there as a table's name.
     *
     * @param parameters the values of {@code $1}, {@code $2} and so on
     */
    public Request prepare(String sql, List<Cell> parameters) throws IOException {
        Set<String> names = Query.tablesRead(sql, parameters);
        List<TableInfo> all = tables();
        List<TableInfo> read = all.stream()
                .filter(table -> names.contains(Names.fold(table.name())))
                .toList();
        List<NamedTable> tables = new ArrayList<>();
        for (TableInfo table : read) {
            tables.add(new NamedTable(List.of(table.name()), authenticated(outline(table))));
        }
        try {
            return new Request(Query.hide(tables, sql, parameters, key, options), read);
        } catch (GyreException e) {
            if (e.code() != ErrorCode.UNDEFINED_TABLE || !read.isEmpty()) {
                throw e;
            }
            GyreException hinted = new GyreException(
                    e.code(),
                    e.reason() + "; the server has "
                            + (all.isEmpty()
                                    ? "none of yours yet"
                                    : all.stream()
                                            .limit(10)
                                            .map(TableInfo::name)
                                            .collect(Collectors.joining(", ", "", all.size() > 10 ? " and more" : ""))),
                    e);
            throw e.position().map(hinted::at).orElse(hinted);
        }
    }

    /** Waits for the whole result. Throwing from the progress cancels the query. */
    public FetchedResult send(Request request, Progress progress) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        request.preparation().query().write(bytes);
        return queries.runPrepared(
                bytes.toByteArray(),
                request.tables().stream().map(TableInfo::version).toList(),
                options.method(),
                progress);
    }

    /** Refuses the result of any other request. The server hears nothing of this. Closing the cursor closes the result. */
    public CellCursor decrypt(Request request, FetchedResult result) throws IOException {
        return CellCursor.open(
                FetchedResult.NAME,
                result.file(),
                key,
                request.preparation().query().sealed());
    }

    /** A forged head could call a column clear, and so have the constants that it is compared with sent unencrypted. */
    private Table authenticated(TableOutline outline) throws IOException {
        Table table = outline.open();
        for (TableFile file : table.files()) {
            if (!file.ownedBy(key).isAuthenticated()) {
                throw new GyreException(
                        ErrorCode.NOT_PERMITTED,
                        file.name()
                                + " is from release 0.1 or was not made with the client key, so nothing shows that it is yours; encrypt it again",
                        Remedy.of("send SQL that the server reads", Remedy.Setting.PLAIN));
            }
        }
        return table;
    }

    /** It is fetched only if the table has changed. */
    private TableOutline outline(TableInfo table) throws IOException {
        Outline outline;
        synchronized (outlines) {
            outline = outlines.get(table.name());
        }
        if (outline == null || !outline.version().equals(table.version())) {
            String path = "tables/" + ServerConnection.escape(table.name()) + "/outline?version="
                    + ServerConnection.escape(table.version());
            outline = new Outline(
                    table.version(),
                    new TableOutline(
                            table.name(),
                            ServerConnection.body(server.send(server.request(path)), TableOutline.MAX_BYTES)));
        }
        synchronized (outlines) {
            outlines.putLast(table.name(), outline);
            if (outlines.size() > CACHED) {
                outlines.pollFirstEntry();
            }
        }
        return outline.table();
    }
}
