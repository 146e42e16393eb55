package dev.gyre.sql;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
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
    /** The most rows that a small lookup may have room for. */
    public static final int MOST_MAX_ROWS = 1_000;

    private static final QueryOptions DEFAULTS = new QueryOptions(
            QueryMethod.AUTO,
            false,
            false,
            false,
            0,
            Map.of(),
            Map.of(),
            note -> System.getLogger("dev.gyre.sql").log(System.Logger.Level.INFO, note));

    private final QueryMethod method;
    private final boolean squash;
    private final boolean revealRows;
    private final boolean answerOnly;
    private final int maxRows;
    private final Map<String, List<Path>> tables;
    private final Map<String, Path> models;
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
            boolean answerOnly,
            int maxRows,
            Map<String, List<Path>> tables,
            Map<String, Path> models,
            Consumer<Note> notes) {
        this.method = method;
        this.squash = squash;
        this.revealRows = revealRows;
        this.answerOnly = answerOnly;
        this.maxRows = maxRows;
        this.tables = tables;
        this.models = models;
        this.notes = notes;
    }

    /** The cheaper method, a result as small as the key allows, and notes that are logged. */
    public static QueryOptions defaults() {
        return DEFAULTS;
    }

    /** Takes this method. If it cannot serve, the query is refused with the reason. */
    public QueryOptions withMethod(QueryMethod method) {
        return new QueryOptions(method, squash, revealRows, answerOnly, maxRows, tables, models, notes);
    }

    /** Says whether every encrypted value of the result is {@linkplain dev.gyre.Engine#squash squashed}. */
    public QueryOptions withSquash(boolean squash) {
        return new QueryOptions(method, squash, revealRows, answerOnly, maxRows, tables, models, notes);
    }

    /**
     * Says whether a result may hold rows of a table under a public key for the key holder to finish the query on. Those
     * are other people's rows, so by default such a query is refused. With it, the key holder's own rows too travel where that is
     * quicker than a join at the server.
     */
    public QueryOptions withRevealRows(boolean revealRows) {
        return new QueryOptions(method, squash, revealRows, answerOnly, maxRows, tables, models, notes);
    }

    /**
     * Says whether to insist that no table's rows go to the key holder for them to finish the query on, not even their own.
     * The server then makes the joins, whatever they cost, and refuses a query that it cannot compute. It outweighs {@link #withRevealRows}.
     */
    public QueryOptions withAnswerOnly(boolean answerOnly) {
        return new QueryOptions(method, squash, revealRows, answerOnly, maxRows, tables, models, notes);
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
        return new QueryOptions(
                method, squash, revealRows, answerOnly, maxRows, Collections.unmodifiableMap(more), models, notes);
    }

    /**
     * Makes a query that is being {@linkplain Tables#prepare prepared} a small lookup, whose result has room for any so
     * many rows. If more pass, decryption throws and says how many.
     */
    public QueryOptions withMaxRows(int maxRows) {
        if (maxRows < 1 || maxRows > MOST_MAX_ROWS) {
            throw new GyreException(
                    ErrorCode.INVALID_ARGUMENT,
                    "a small lookup has room for 1 to " + MOST_MAX_ROWS + " rows, not " + maxRows);
        }
        return new QueryOptions(method, squash, revealRows, answerOnly, maxRows, tables, models, notes);
    }

    /**
     * Makes a trained model a SQL function of this name, which gives a row's label or value. The ONNX file is read at the
     * server, and the result does not hold the model. A prepared query cannot call one.
     */
    public QueryOptions withModel(String name, Path onnx) {
        if (!name.matches("[A-Za-z_]\\w*")) {
            throw new GyreException(
                    ErrorCode.INVALID_ARGUMENT,
                    "a model's name takes letters, digits and _, and no digit first: " + name);
        }
        if (models.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
            throw new GyreException(ErrorCode.INVALID_ARGUMENT, "two models have the name " + name);
        }
        Map<String, Path> more = new LinkedHashMap<>(models);
        more.put(name, onnx);
        return new QueryOptions(
                method, squash, revealRows, answerOnly, maxRows, tables, Collections.unmodifiableMap(more), notes);
    }

    /** Sends notes here, before the work starts. */
    public QueryOptions withNotes(Consumer<Note> notes) {
        return new QueryOptions(method, squash, revealRows, answerOnly, maxRows, tables, models, notes);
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

    /** The room in a small lookup, or 0. */
    public int maxRows() {
        return maxRows;
    }

    public boolean revealRows() {
        return revealRows && !answerOnly;
    }

    public boolean answerOnly() {
        return answerOnly;
    }

    /** The file of each model, by its name. */
    public Map<String, Path> models() {
        return models;
    }

    /** The files of each further table, by its name. */
    public Map<String, List<Path>> tables() {
        return tables;
    }
}
