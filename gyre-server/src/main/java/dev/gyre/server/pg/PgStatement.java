package dev.gyre.server.pg;

import dev.gyre.server.pg.catalog.CatalogQuery;
import dev.gyre.server.pg.catalog.PgToken;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One statement of a client's SQL.
 *
 * @param source all the SQL that came with it
 * @param tokens its own, without the semicolon
 */
record PgStatement(String source, List<PgToken> tokens) {
    /** Who answers a statement. */
    enum Kind {
        /** The server. */
        QUERY,
        /** The proxy, from the list of tables. */
        CATALOG,
        SHOW,
        /** Transactions and settings, which give no rows. */
        COMMAND
    }

    private static final Set<String> COMMANDS = Set.of(
            "begin",
            "start",
            "commit",
            "end",
            "rollback",
            "abort",
            "savepoint",
            "release",
            "set",
            "reset",
            "discard",
            "deallocate",
            "close",
            "unlisten");
    private static final Set<String> WRITES = Set.of(
            "insert",
            "update",
            "delete",
            "merge",
            "create",
            "drop",
            "alter",
            "truncate",
            "grant",
            "revoke",
            "comment",
            "vacuum",
            "analyze");
    private static final Set<String> OTHERS =
            Set.of("copy", "declare", "fetch", "prepare", "execute", "explain", "call", "do", "listen", "lock");

    /** The statements that semicolons divide, without the empty ones. */
    static List<PgStatement> split(String sql) {
        List<PgStatement> statements = new ArrayList<>();
        List<PgToken> tokens = PgToken.all(sql);
        for (int start = 0, end = 0; end <= tokens.size(); end++) {
            if (end == tokens.size() || tokens.get(end).is(";")) {
                if (end > start) {
                    statements.add(new PgStatement(sql, tokens.subList(start, end)));
                }
                start = end + 1;
            }
        }
        return statements;
    }

    /** Where it starts in the source. */
    int start() {
        return tokens.isEmpty() ? 0 : tokens.getFirst().start();
    }

    String sql() {
        return source.substring(start(), tokens.getLast().end());
    }

    /** The text of a token, or nothing beyond the last. */
    String word(int index) {
        return index < tokens.size() ? tokens.get(index).text() : "";
    }

    /** The texts of the tokens from one to before another. */
    String words(int from, int to, String between) {
        return tokens.stream().limit(to).skip(from).map(PgToken::text).collect(Collectors.joining(between));
    }

    /** The highest {@code $n}. */
    int parameters() {
        return tokens.stream()
                .filter(token -> token.kind() == PgToken.Kind.PARAMETER)
                .mapToInt(token -> Integer.parseInt(token.text()))
                .max()
                .orElse(0);
    }

    Kind kind() {
        String verb = word(0);
        if (tokens.isEmpty() || COMMANDS.contains(verb)) {
            return Kind.COMMAND;
        } else if (WRITES.contains(verb)) {
            throw new PgError(
                    "25006", "cannot execute " + verb.toUpperCase(Locale.ROOT) + ": this database is read-only");
        } else if (OTHERS.contains(verb)) {
            throw new PgError("0A000", "the proxy has no " + verb.toUpperCase(Locale.ROOT) + "; it runs SELECT");
        }
        return verb.equals("show") ? Kind.SHOW : CatalogQuery.accepts(tokens) ? Kind.CATALOG : Kind.QUERY;
    }
}
