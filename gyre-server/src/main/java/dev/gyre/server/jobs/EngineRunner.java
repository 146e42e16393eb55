package dev.gyre.server.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.server.store.Snapshot;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.NamedTable;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.prepared.PreparedQuery;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Runs a query through {@link Query}, on the engine of its tables' key. */
public record EngineRunner(EnginePool engines, QueryOptions options) implements QueryService.Runner {
    @Override
    public void run(
            QueryOrder order,
            Path request,
            Snapshot snapshot,
            OutputStream result,
            Progress progress,
            Consumer<String> notes)
            throws IOException {
        QueryOptions chosen = options.withMethod(order.method()).withNotes(note -> notes.accept(note.text()));
        String sql = order.prepared() ? "" : new String(Files.readAllBytes(request), UTF_8);
        PreparedQuery prepared = order.prepared() ? read(request) : null;
        Collection<String> names = prepared == null
                ? Query.tablesRead(sql, List.of())
                : prepared.tables().stream()
                        .flatMap(table -> table.binding().names().stream())
                        .distinct()
                        .toList();
        List<NamedTable> tables = new ArrayList<>();
        try {
            for (String name : names) {
                // The others may be names from WITH. If not, planning says so.
                if (snapshot.manifest().find(name).isPresent()) {
                    if (prepared != null && !options.revealRows()) {
                        snapshot.requireOwn(name);
                    }
                    tables.add(new NamedTable(List.of(name), snapshot.open(name)));
                }
            }
            try (Query query =
                    prepared == null ? Query.prepare(tables, sql, chosen) : Query.of(tables, prepared, chosen)) {
                if (tables.isEmpty()) {
                    throw new GyreException(ErrorCode.NOT_SUPPORTED, "a query for the server must read a table");
                }
                engines.use(
                        snapshot.serverKey(tables.getFirst().table().keyId()),
                        engine -> query.run(engine, result, progress));
            }
        } finally {
            for (NamedTable table : tables) {
                table.table().close();
            }
        }
    }

    private static PreparedQuery read(Path request) throws IOException {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(request))) {
            return PreparedQuery.read("the prepared query", in);
        }
    }
}
