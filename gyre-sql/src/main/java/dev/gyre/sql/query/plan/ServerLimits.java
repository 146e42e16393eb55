package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.Remedy;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.table.Width;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which of a query's expressions of one row the server cannot compute, and why. */
final class ServerLimits {
    /** The server compares every literal with every entry of a dictionary, under encryption. */
    private static final long MAX_LOOKUPS = 1 << 18;

    private static final int MAX_LITERALS = 128;

    private final Catalog catalog;
    private final Map<Integer, Set<String>> literals = new HashMap<>();
    private final Map<Expr, Function<Position, BeyondServer>> obstacles = new HashMap<>();
    private final Set<Expr> examined = new HashSet<>();

    /** @param all the expressions whose literals count together. It also answers for others, such as the AND of some of their parts */
    ServerLimits(List<Expr> all, Catalog catalog) {
        this.catalog = catalog;
        examine(all);
    }

    private void examine(List<Expr> values) {
        List<Expr> nodes = new ArrayList<>(Expr.inOrder(values));
        nodes.removeIf(examined::contains);
        examined.addAll(nodes);
        for (Expr node : nodes) {
            if (isLookup(node)) {
                literals.computeIfAbsent(node.operand(0).input(), _ -> new HashSet<>())
                        .add(String.valueOf(node.operand(1).payload()));
            }
        }
        for (Expr node : nodes) {
            Function<Position, BeyondServer> obstacle = node.operands().stream()
                    .map(obstacles::get)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseGet(() -> obstacle(node));
            if (obstacle != null) {
                obstacles.put(node, obstacle);
            }
        }
    }

    boolean allow(Expr value) {
        return obstacleOf(value) == null;
    }

    /** @param key whether it is enough for the server to compute the parts of it that hold no sealed constant */
    void require(Term term, boolean key) {
        if (key && term.value().sealed()) {
            new Concealer(term.value().graph(), catalog).lift(term.value(), part -> {
                require(term.with(part), false);
                return part;
            });
            return;
        }
        Function<Position, BeyondServer> obstacle = obstacleOf(term.value());
        if (obstacle != null) {
            throw obstacle.apply(term.at());
        }
    }

    private @Nullable Function<Position, BeyondServer> obstacleOf(Expr value) {
        if (!value.sealed()) {
            if (!examined.contains(value)) {
                examine(List.of(value));
            }
            return obstacles.get(value);
        }
        Concealer concealer = new Concealer(value.graph(), catalog);
        Optional<Expr> form = concealer.of(value).filter(_ -> concealer.isAffordable());
        return form.isPresent()
                ? new ServerLimits(List.of(form.get()), catalog).obstacleOf(form.get())
                : at -> new BeyondServer(
                        at,
                        ErrorCode.NOT_SUPPORTED,
                        "the server cannot compute this without reading a constant in it",
                        "it can compare columns with hidden constants, and sum their multiples. Rewrite it so, or run the query unprepared");
    }

    private static boolean isLookup(Expr node) {
        return node.op() == Op.EQUAL
                && node.secret()
                && node.operand(0).op() == Op.INPUT
                && node.operand(1).payload() instanceof String;
    }

    private @Nullable Function<Position, BeyondServer> obstacle(Expr node) {
        if (node.op() == Op.FRACTION) {
            return at -> new BeyondServer(
                    at,
                    ErrorCode.NOT_SUPPORTED,
                    "the server cannot group or aggregate exact quotients whose divisors differ from row to row",
                    "round each first, as in CAST(a / b AS DECIMAL(38, 6))");
        }
        String unable = node.secret() ? beyondCiphertexts(node) : null;
        if (unable != null) {
            return at -> new BeyondServer(
                    at,
                    ErrorCode.NOT_SUPPORTED,
                    "the server cannot " + unable,
                    "on encrypted text it has only =, <> and IN with literals, unless the column is an enum",
                    Remedy.of("let the server read the column", Remedy.Setting.CLEAR));
        }
        if (node.secret() && node.workRange().bits() > Width.MAX_BITS) {
            return at -> tooWide(node.workRange().bits(), at);
        }
        if (!isLookup(node)) {
            return null;
        }
        int column = node.operand(0).input();
        int count = Objects.requireNonNull(literals.get(column)).size();
        long most = Math.min(MAX_LITERALS, MAX_LOOKUPS / Math.max(1, catalog.dictionarySize(column)));
        return count <= most
                ? null
                : at -> new BeyondServer(
                        at,
                        ErrorCode.LIMIT_EXCEEDED,
                        catalog.column(column).name() + " is compared with " + count
                                + " literals, and the limit for a dictionary of its size is " + most,
                        "use fewer");
    }

    /** Completes "the server cannot", for an operation on encrypted values that no method has. */
    private static @Nullable String beyondCiphertexts(Expr node) {
        if (node.op() == Op.CALL) {
            String name = String.valueOf(node.operand(0).payload());
            return switch (name) {
                        case "spell", "read" -> "cast between text and other types";
                        case "format" -> "compute TO_CHAR";
                        case "to zone", "from zone" -> "compute AT TIME ZONE";
                        case "order key" -> "order a list, or count rows of values,";
                        case "matches", "first match", "replace first", "replace all" -> "match a regular expression";
                        default -> "compute " + name.toUpperCase(Locale.ROOT);
                    }
                    + " under encryption";
        }
        if (node.operands().stream().noneMatch(Expr::text)) {
            return null;
        }
        return switch (node.op()) {
            case LABEL, IS_NULL -> null;
            case UNSEAL -> "read a varchar";
            case IF, COALESCE ->
                node.operands().stream().anyMatch(operand -> operand.op() == Op.LABEL)
                        ? "choose between an enum and other text"
                        : null;
            case EQUAL ->
                node.operand(0).op() == Op.INPUT
                                && node.operand(0).secret()
                                && (node.operand(1).isConstant()
                                        || node.operand(1).op() == Op.PARAMETER)
                        ? null
                        : "compare encrypted text with another column";
            default -> "compare the order of encrypted text";
        };
    }

    static BeyondServer tooWide(int bits, Position at) {
        return new BeyondServer(
                at,
                ErrorCode.LIMIT_EXCEEDED,
                "a value needs " + bits + " bits to be exact, and the limit is " + Width.MAX_BITS + " under encryption",
                "bound its columns in WHERE",
                Remedy.of("make a column narrower", Remedy.Setting.TYPE));
    }
}
