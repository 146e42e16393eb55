package dev.gyre.sql;

import dev.gyre.Remedy;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** How to run a query. It is immutable. */
public final class QueryOptions {
    private static final QueryOptions DEFAULTS = new QueryOptions(
            QueryMethod.AUTO, false, note -> System.getLogger("dev.gyre.sql").log(System.Logger.Level.INFO, note));

    private final QueryMethod method;
    private final boolean squash;
    private final Consumer<Note> notes;

    /** Something that the user may want to know, such as why a query is slow, with the options that change it. */
    public record Note(String text, List<Remedy> remedies) {
        @Override
        public String toString() {
            return remedies.stream().map(remedy -> "; " + remedy).collect(Collectors.joining("", text, ""));
        }
    }

    private QueryOptions(QueryMethod method, boolean squash, Consumer<Note> notes) {
        this.method = method;
        this.squash = squash;
        this.notes = notes;
    }

    /** The cheaper method, a result as small as the key allows, and notes that are logged. */
    public static QueryOptions defaults() {
        return DEFAULTS;
    }

    /** Takes this method. If it cannot serve, the query is refused with the reason. */
    public QueryOptions withMethod(QueryMethod method) {
        return new QueryOptions(method, squash, notes);
    }

    /** Says whether every encrypted value of the result is {@linkplain Engine#squash squashed}. */
    public QueryOptions withSquash(boolean squash) {
        return new QueryOptions(method, squash, notes);
    }

    /** Sends notes here, before the work starts. */
    public QueryOptions withNotes(Consumer<Note> notes) {
        return new QueryOptions(method, squash, notes);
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
}
