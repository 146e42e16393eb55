package dev.gyre.server.client;

import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.Remedy;
import dev.gyre.server.api.TableInfo;
import dev.gyre.server.api.TableOutline;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Cursor;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.NamedTable;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.QueryOutline;
import dev.gyre.sql.query.prepared.PreparedQuery;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Names;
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
import org.jspecify.annotations.Nullable;

/**
 * The key holder's side of a query: it prepares, sends and decrypts. Unless it is {@linkplain #plain plain}, it sends no
 * constant that meets a column which the owner did not choose to leave clear. Any number of threads may use it.
 */
public final class KeyHolder {
    /** The outlines that are kept. */
    private static final int CACHED = 64;

    private record Outline(String version, TableOutline table) {}

    /**
     * A query for some tables as they were at one moment, not yet sent.
     *
     * @param prepared null if it goes as text
     */
    public record Request(QueryOutline outline, @Nullable PreparedQuery prepared, List<TableInfo> tables) {}

    private final ServerConnection server;
    private final RemoteQueries queries;
    private final ClientKey key;
    private final QueryOptions options;
    private final boolean plain;
    private final SequencedMap<String, Outline> outlines = new LinkedHashMap<>();

    public KeyHolder(ServerConnection server, RemoteQueries queries, ClientKey key, QueryOptions options) {
        this(server, queries, key, options, false);
    }

    private KeyHolder(
            ServerConnection server, RemoteQueries queries, ClientKey key, QueryOptions options, boolean plain) {
        this.plain = plain;
        this.server = server;
        this.queries = queries;
        this.key = key;
        this.options = options;
    }

    /** One that sends every query as text, which the server reads. */
    public KeyHolder plain() {
        return new KeyHolder(server, queries, key, options, true);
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
            tables.add(new NamedTable(List.of(table.name()), outline(table).open()));
        }
        try {
            return request(tables, sql, parameters, read);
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

    /**
     * A server gives the answer alone over other people's rows only if it can read all of the query. So such a query goes as
     * text if it has no constant to hide. Otherwise it is prepared, and the server runs it if it may reveal rows.
     */
    private Request request(List<NamedTable> tables, String sql, List<Cell> parameters, List<TableInfo> read)
            throws IOException {
        QueryOutline outline = new QueryOutline(tables, sql, parameters);
        boolean pooled = false;
        for (NamedTable table : tables) {
            for (TableFile file : table.table().files()) {
                pooled |= file.underPublicKey();
                if (!file.ownedBy(key).isAuthenticated() && !plain) {
                    requireHidden(outline, file, table.names().getFirst());
                }
            }
        }
        if (plain || (pooled && !outline.hasConstants() && options.maxRows() == 0)) {
            return new Request(outline, null, read);
        }
        return new Request(
                outline,
                Query.hide(tables, sql, parameters, key, options.withRevealRows(pooled))
                        .query(),
                read);
    }

    /** A forged head could call a column clear, and so have the constants that it is compared with sent unencrypted. */
    private static void requireHidden(QueryOutline query, TableFile file, String table) {
        for (Column column : file.schema().columns()) {
            if (query.mayExposeBy(column)) {
                throw new GyreException(
                        ErrorCode.NOT_PERMITTED,
                        "the server could read a constant that meets the clear column " + column.name()
                                + ", and nothing shows that you chose to leave it clear, since " + table
                                + " is under a public key or from release 0.1",
                        Remedy.of("send SQL that the server reads", Remedy.Setting.PLAIN));
            }
        }
    }

    /** Waits for the whole result. Throwing from the progress cancels the query. */
    public FetchedResult send(Request request, Progress progress) throws IOException {
        List<String> versions =
                request.tables().stream().map(TableInfo::version).toList();
        PreparedQuery prepared = request.prepared();
        if (prepared == null) {
            return queries.runPlain(request.outline().text(), versions, options.method(), progress);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        prepared.write(bytes);
        return queries.runPrepared(bytes.toByteArray(), versions, options.method(), progress);
    }

    /**
     * Refuses the result of any other request or, if the query went as text, one with other types. The server hears nothing
     * of this. Closing the cursor closes the result.
     */
    public CellCursor decrypt(Request request, FetchedResult result) throws IOException {
        PreparedQuery prepared = request.prepared();
        if (prepared != null) {
            return CellCursor.open(FetchedResult.NAME, result.file(), key, prepared.sealed());
        }
        CellCursor rows = CellCursor.open(FetchedResult.NAME, result.file(), key);
        if (!types(rows.columns()).equals(types(request.outline().columns()))) {
            rows.close();
            throw new GyreException(
                    ErrorCode.DAMAGED_FILE, FetchedResult.NAME + " has other columns than the query that was sent");
        }
        return rows;
    }

    private static List<Cursor.Type> types(List<Cursor.Heading> columns) {
        return columns.stream().map(Cursor.Heading::type).toList();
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
