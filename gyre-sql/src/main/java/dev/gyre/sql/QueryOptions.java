package dev.gyre.sql;

import dev.gyre.Remedy;
import dev.gyre.sql.table.Names;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How to run a query. It is immutable. */
public final class QueryOptions {
    private static final QueryOptions DEFAULTS = new QueryOptions(
            QueryMethod.AUTO,
            false,
            false,
            Map.of(),
            note -> System.getLogger("dev.gyre.sql").log(System.Logger.Level.INFO, note));

    private final QueryMethod method;
    private final boolean squash;
    private final boolean revealRows;
    private final Map<String, List<Path>> tables;
    private final Consumer<Note> notes;

    /** Something that the user may want to know, such as why a query is slow, with the options that change it. */
    public record Note(String text, List<Remedy> remedies) {
        @Override
        public String toString() {
            return remedies.stream().map(remedy -> "; " + remedy).collect(Collectors.joining("", text, ""));
        }
    }

    private QueryOptions(
            QueryMethod method,
            boolean squash,
            boolean revealRows,
            Map<String, List<Path>> tables,
            Consumer<Note> notes) {
        this.method = method;
        this.squash = squash;
        this.revealRows = revealRows;
        this.tables = tables;
        this.notes = notes;
    }

    /** The cheaper method, a result as small as the key allows, and notes that are logged. */
    public static QueryOptions defaults() {
        return DEFAULTS;
    }

    /** Takes this method. If it cannot serve, the query is refused with the reason. */
    public QueryOptions withMethod(QueryMethod method) {
        return new QueryOptions(method, squash, revealRows, tables, notes);
    }

    /** Says whether every encrypted value of the result is {@linkplain Engine#squash squashed}. */
    public QueryOptions withSquash(boolean squash) {
        return new QueryOptions(method, squash, revealRows, tables, notes);
    }

    /**
     * Says whether a result may hold rows of a table under a public key for the key holder to finish the query on. Those
     * are other people's rows, so by default such a query is refused.
     */
    public QueryOptions withRevealRows(boolean revealRows) {
        return new QueryOptions(method, squash, revealRows, tables, notes);
    }

    /** Adds files to a further table, which {@code FROM} calls by this name. */
    public QueryOptions withTable(String name, List<Path> files) {
        Map<String, List<Path>> more = new LinkedHashMap<>(tables);
        String same = more.keySet().stream()
                .filter(other -> Names.fold(other).equals(Names.fold(name)))
                .findFirst()
                .orElse(name);
        more.put(
                same,
                Stream.concat(more.getOrDefault(same, List.of()).stream(), files.stream())
                        .toList());
        return new QueryOptions(method, squash, revealRows, Collections.unmodifiableMap(more), notes);
    }

    /** Sends notes here, before the work starts. */
    public QueryOptions withNotes(Consumer<Note> notes) {
        return new QueryOptions(method, squash, revealRows, tables, notes);
    }

    public QueryMethod method() {
        return method;
    }

    public boolean squash() {
        return squash;
    }

    public Consumer<Note> notes() {
        return notes;
    }

    public boolean revealRows() {
        return revealRows;
    }

    /** The files of each further table, by its name. */
    public Map<String, List<Path>> tables() {
        return tables;
    }
}
