package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.client.WindowPass;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Position;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A step of what a statement means, before it is decided who computes what. Every column has an id of its own in the
 * statement, and an input of an expression names a column by that id: one of the node's sources, or of an outer query.
 */
sealed interface Node {
    /** The nodes whose rows this one takes. */
    default List<Node> sources() {
        return List.of();
    }

    /** The ids of the columns that this node makes. */
    default Collection<Integer> ids() {
        return List.of();
    }

    /** The expressions that this node evaluates. */
    default List<Expr> expressions() {
        return List.of();
    }

    /** A node with one source. */
    sealed interface Step extends Node {
        Node source();

        @Override
        default List<Node> sources() {
            return List.of(source());
        }
    }

    /**
     * A table's rows. Its stored columns have consecutive ids. The name is for messages.
     *
     * @param joined the inputs that read the columns which its joins at the server add, in order and by their ids
     * @param defined the values of the subqueries and outer joins that those joins have replaced, by their ids
     */
    record Scan(
            int table,
            Catalog catalog,
            int firstId,
            String name,
            Position at,
            List<ClearJoin> joins,
            Map<Integer, Expr> joined,
            Map<Integer, Expr> defined)
            implements Node {
        @Override
        public List<Integer> ids() {
            return Stream.concat(
                            IntStream.range(firstId, firstId + catalog.schema().storedSize())
                                    .boxed(),
                            Stream.concat(joined.keySet().stream(), defined.keySet().stream()))
                    .toList();
        }
    }

    /** One row with no columns. */
    record OneRow() implements Node {}

    record Filter(Node source, Term condition) implements Step {
        @Override
        public List<Expr> expressions() {
            return List.of(condition.value());
        }
    }

    /** The source's columns, and more by their ids. */
    record Extend(Node source, Map<Integer, Expr> values) implements Step {
        @Override
        public Collection<Integer> ids() {
            return values.keySet();
        }

        @Override
        public List<Expr> expressions() {
            return List.copyOf(values.values());
        }
    }

    record Join(HashJoin.Kind kind, Node left, Node right, Term condition) implements Node {
        @Override
        public List<Node> sources() {
            return List.of(left, right);
        }

        @Override
        public List<Expr> expressions() {
            return List.of(condition.value());
        }
    }

    /** The source's columns, and a query's value in each row, as {@link Apply} gives it. */
    record Subquery(Node source, Node query, int id, boolean exists) implements Node {
        @Override
        public List<Node> sources() {
            return List.of(source, query);
        }

        @Override
        public List<Integer> ids() {
            return List.of(id);
        }
    }

    /** A row for each group: its keys, and then its aggregates. */
    record Grouped(Node source, BoundSelect.Grouping grouping, List<Integer> ids) implements Step {
        @Override
        public List<Expr> expressions() {
            return grouping.terms().stream().map(Term::value).toList();
        }
    }

    /** The source's columns, and the values of functions over one window. */
    record Window(Node source, Layout layout, List<Use> uses) implements Step {
        /** The keys are those of the partition, and then one for each order. */
        record Layout(List<Expr> keys, List<ClientOperator.Order> orders, WindowPass.Frame frame) {}

        record Use(int id, WindowPass.Measure measure, Expr first, Expr second, ClientOperator.Fold fold) {}

        @Override
        public List<Integer> ids() {
            return uses.stream().map(Use::id).toList();
        }

        @Override
        public List<Expr> expressions() {
            return Stream.concat(
                            uses.stream().flatMap(use -> Stream.of(use.first(), use.second())), layout.keys().stream())
                    .toList();
        }
    }

    /**
     * These values alone, with the clauses that end a query.
     *
     * @param values they end in one for each order
     * @param results the same with their types, in the form in which the server can compute them
     */
    record Output(Node source, List<Expr> values, List<BoundSelect.Result> results, List<Integer> ids, Ending ending)
            implements Step {
        @Override
        public List<Expr> expressions() {
            return values;
        }
    }

    record Ending(boolean distinct, List<ClientOperator.Order> orders, long offset, long limit) {
        static final Ending NONE = new Ending(false, List.of(), 0, Long.MAX_VALUE);
    }

    /** The rows of one source after another. Each is an {@link Output} of as many values. */
    record Union(List<Node> sources, List<Integer> ids) implements Node {}

    /** Each row so many times. */
    record Repeat(Node source, Expr times) implements Step {
        @Override
        public List<Expr> expressions() {
            return List.of(times);
        }
    }
}
