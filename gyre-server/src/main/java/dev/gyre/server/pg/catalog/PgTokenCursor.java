package dev.gyre.server.pg.catalog;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** A parser's place in one statement. */
final class PgTokenCursor {
    private static final int MAX_DEPTH = 64;
    private static final PgToken END = new PgToken(PgToken.Kind.SYMBOL, "the end", 0, 0);

    /** Words that end an expression or a table, and so are no alias. */
    private static final Set<String> RESERVED = Set.of(
            "from",
            "where",
            "group",
            "having",
            "order",
            "limit",
            "offset",
            "fetch",
            "for",
            "union",
            "except",
            "intersect",
            "join",
            "inner",
            "left",
            "right",
            "full",
            "cross",
            "natural",
            "on",
            "using",
            "into",
            "select",
            "with",
            "window");

    private final List<PgToken> tokens;
    private int next;
    private int depth;

    PgTokenCursor(List<PgToken> tokens) {
        this.tokens = tokens;
    }

    PgToken peek(int ahead) {
        return next + ahead < tokens.size() ? tokens.get(next + ahead) : END;
    }

    boolean atEnd() {
        return next >= tokens.size();
    }

    PgToken take() {
        if (atEnd()) {
            throw unexpected();
        }
        return tokens.get(next++);
    }

    /** Takes these words, if they all come next. */
    boolean accept(String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!peek(i).is(words[i])) {
                return false;
            }
        }
        next += words.length;
        return true;
    }

    void expect(String... words) {
        if (!accept(words)) {
            throw unexpected();
        }
    }

    String name() {
        if (!peek(0).isName()) {
            throw unexpected();
        }
        return take().text();
    }

    /** The parts of a name such as {@code pg_catalog.pg_class.oid}. */
    List<String> dottedName() {
        List<String> parts = new ArrayList<>(List.of(name()));
        while (peek(0).is(".") && peek(1).isName()) {
            take();
            parts.add(name());
        }
        return parts;
    }

    Optional<String> alias() {
        boolean bare = peek(0).kind() == PgToken.Kind.QUOTED_NAME || (peek(0).isName() && !isReserved());
        return accept("as") || bare ? Optional.of(name()) : Optional.empty();
    }

    boolean isReserved() {
        return peek(0).kind() == PgToken.Kind.WORD && RESERVED.contains(peek(0).text());
    }

    boolean startsSelect(int ahead) {
        return peek(ahead).is("select") || peek(ahead).is("with") || peek(ahead).is("values");
    }

    /** One or more, with commas between. */
    <T> List<T> list(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(","));
        return items;
    }

    <T> T inParentheses(Supplier<T> inside) {
        expect("(");
        T value = nested(inside);
        expect(")");
        return value;
    }

    <T> T nested(Supplier<T> inside) {
        if (++depth > MAX_DEPTH) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED, "a query of the catalog may be " + MAX_DEPTH + " steps deep");
        }
        T value = inside.get();
        depth--;
        return value;
    }

    GyreException unexpected() {
        return new GyreException(ErrorCode.SYNTAX_ERROR, "the proxy cannot read this query, at " + peek(0).text());
    }
}
