package dev.gyre.sql.query.syntax;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A window as it was written.
 *
 * @param base the name of the window that it adds to
 */
public record Over(
        @Nullable String base,
        List<Syntax> partitionBy,
        List<Select.Sort> orderBy,
        @Nullable Frame frame,
        Position at) {
    /** The functions that need a window. */
    public static final Set<String> FUNCTIONS = Set.of(
            "ROW_NUMBER",
            "RANK",
            "DENSE_RANK",
            "PERCENT_RANK",
            "CUME_DIST",
            "NTILE",
            "LAG",
            "LEAD",
            "FIRST_VALUE",
            "LAST_VALUE",
            "NTH_VALUE");

    /** The rows around the current one that a function sees. The unit is ROWS, RANGE or GROUPS. */
    public record Frame(String unit, Edge start, Edge end) {}

    /**
     * One end of a frame.
     *
     * @param side -1 for PRECEDING, 0 for CURRENT ROW, and 1 for FOLLOWING
     * @param distance null for UNBOUNDED and CURRENT ROW
     */
    public record Edge(int side, @Nullable Syntax distance) {}

    /** Its keys. */
    public List<Syntax> keys() {
        return Stream.concat(partitionBy.stream(), orderBy.stream().map(Select.Sort::value))
                .toList();
    }

    /** Reads a window's name, or its definition in parentheses. */
    static Over read(Tokens tokens, ExpressionParser expressions) {
        Position at = tokens.at();
        if (!tokens.accept("(")) {
            return new Over(tokens.takeName(), List.of(), List.of(), null, at);
        }
        String base = tokens.isName() && !tokens.word(0).matches("PARTITION|ORDER|ROWS|RANGE|GROUPS")
                ? tokens.takeName()
                : null;
        List<Syntax> partitionBy = tokens.acceptBy("PARTITION") ? tokens.list(expressions::expression) : List.of();
        List<Select.Sort> orderBy = expressions.orderBy();
        Frame frame = null;
        if (tokens.word(0).matches("ROWS|RANGE|GROUPS")) {
            Token unit = tokens.take();
            boolean between = tokens.accept("BETWEEN");
            Edge start = edge(tokens, expressions), end = new Edge(0, null);
            if (between) {
                tokens.expect("AND");
                end = edge(tokens, expressions);
            }
            if (start.side() > end.side() || start.equals(new Edge(1, null)) || end.equals(new Edge(-1, null))) {
                throw unit.at().syntaxError("this frame ends before it starts");
            }
            frame = new Frame(unit.word(), start, end);
        }
        if (tokens.word(0).equals("EXCLUDE")) {
            throw tokens.at().unsupported("EXCLUDE in a frame");
        }
        tokens.expect(")");
        return new Over(base, partitionBy, orderBy, frame, at);
    }

    private static Edge edge(Tokens tokens, ExpressionParser expressions) {
        if (tokens.accept("CURRENT")) {
            tokens.expect("ROW");
            return new Edge(0, null);
        }
        Syntax distance = tokens.accept("UNBOUNDED") ? null : expressions.expression();
        return new Edge(tokens.either("PRECEDING", "FOLLOWING") ? -1 : 1, distance);
    }
}
