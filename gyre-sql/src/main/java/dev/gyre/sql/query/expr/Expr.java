package dev.gyre.sql.query.expr;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A node of an expression graph. {@link Exprs} makes one node for each distinct expression, so
 * equality is identity, and an operand that is used twice is computed once.
 */
public final class Expr {
    /**
     * What is known of a value before any row is seen.
     *
     * @param range holds every value but NULL; of no meaning for text
     * @param secret whether it depends on an encrypted column
     */
    public record Traits(Range range, boolean nullable, boolean text, boolean secret) {
        public Traits with(Range other) {
            return new Traits(other, nullable, text, secret);
        }
    }

    private final Exprs graph;
    private final int id;
    private final boolean sealed;
    private final Op op;
    private final List<Expr> operands;
    private final @Nullable Object payload;
    private final Traits traits;
    private final int depth;

    Expr(Exprs graph, int id, Op op, List<Expr> operands, @Nullable Object payload, Traits traits) {
        this.graph = graph;
        this.sealed = op == Op.SEALED || operands.stream().anyMatch(Expr::sealed);
        this.id = id;
        this.op = op;
        this.operands = operands;
        this.payload = payload;
        this.traits = traits;
        this.depth = 1 + operands.stream().mapToInt(Expr::depth).max().orElse(0);
    }

    /** The given nodes and all below them, each after its operands. */
    public static List<Expr> inOrder(Collection<Expr> roots) {
        Set<Expr> seen = new HashSet<>(roots);
        Deque<Expr> open = new ArrayDeque<>(roots);
        while (!open.isEmpty()) {
            open.pop().operands.stream().filter(seen::add).forEach(open::push);
        }
        return seen.stream().sorted(Comparator.comparingInt(Expr::id)).toList();
    }

    /** Unique within its graph, and greater than its operands'. */
    public int id() {
        return id;
    }

    public Exprs graph() {
        return graph;
    }

    /** Whether it depends on a constant that the server must not see. */
    public boolean sealed() {
        return sealed;
    }

    public Op op() {
        return op;
    }

    public List<Expr> operands() {
        return operands;
    }

    public Expr operand(int index) {
        return operands.get(index);
    }

    /** A constant's {@linkplain Values value}, an input's column id, or the first of the hidden bits of a parameter or a set. */
    public @Nullable Object payload() {
        return payload;
    }

    /** The id of the column that this node reads. */
    public int input() {
        if (op == Op.INPUT && payload instanceof Integer index) {
            return index;
        }
        throw new IllegalStateException(op + " is not an input");
    }

    /** The number of the first of the hidden bits that this parameter or set reads. */
    public int firstBit() {
        return (Integer) Objects.requireNonNull(payload);
    }

    public boolean isConstant() {
        return op == Op.CONSTANT;
    }

    public boolean isNull() {
        return isConstant() && payload == null;
    }

    public boolean isTrue() {
        return isConstant() && Values.isTrue(payload);
    }

    public Traits traits() {
        return traits;
    }

    public Range range() {
        return traits.range();
    }

    public boolean nullable() {
        return traits.nullable();
    }

    public boolean text() {
        return traits.text();
    }

    public boolean secret() {
        return traits.secret();
    }

    /** What an integer type must hold for this node to be computed in it exactly. */
    public Range workRange() {
        Range all = operands.stream().map(Expr::range).reduce(range(), Range::hull);
        return switch (op) {
            // Modular arithmetic is exact wherever the true result fits.
            case ADD, SUBTRACT, MULTIPLY, IF, COALESCE -> range();
            default -> all;
        };
    }

    /** The nodes on the longest path from here to a leaf. */
    public int depth() {
        return depth;
    }
}
