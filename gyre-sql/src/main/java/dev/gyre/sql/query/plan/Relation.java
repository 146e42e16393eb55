package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A node of the tree that the server computes. Every column in a tree has an id of its own, and an input of an expression
 * names a column of the node's sources by that id. So an expression keeps its meaning when nodes are added or moved.
 */
public sealed interface Relation {
    /** The nodes whose rows this one takes. */
    List<Relation> sources();

    /** The same node over other sources, which must have the columns that it reads. */
    Relation withSources(List<Relation> sources);

    /** The ids of the columns that it gives, in order. */
    List<Integer> columnIds();

    /** A table's rows. Its columns have consecutive ids, in the order of its schema. */
    record TableScan(Catalog table, int firstId) implements Relation {
        @Override
        public List<Relation> sources() {
            return List.of();
        }

        @Override
        public Relation withSources(List<Relation> sources) {
            return this;
        }

        @Override
        public List<Integer> columnIds() {
            return ids(firstId, table.schema().storedSize());
        }
    }

    /** A node with one source. */
    sealed interface Unary extends Relation {
        Relation source();

        @Override
        default List<Relation> sources() {
            return List.of(source());
        }

        @Override
        default List<Integer> columnIds() {
            return source().columnIds();
        }
    }

    /** Drops the rows where a clear condition is not true. Those that fail a secret one are blanked, or add nothing. */
    record Filter(Relation source, Expr condition) implements Unary {
        @Override
        public Relation withSources(List<Relation> sources) {
            return new Filter(sources.getFirst(), condition);
        }
    }

    /** The source's rows, with the columns of a join that is made in the clear. */
    record Join(Relation source, ClearJoin join) implements Unary {
        @Override
        public Relation withSources(List<Relation> sources) {
            return new Join(sources.getFirst(), join);
        }

        @Override
        public List<Integer> columnIds() {
            return Stream.concat(source.columnIds().stream(), join.ids().stream())
                    .toList();
        }
    }

    /** The first rows. */
    record Limit(Relation source, long rows) implements Unary {
        @Override
        public Relation withSources(List<Relation> sources) {
            return new Limit(sources.getFirst(), rows);
        }
    }

    /** A node that computes new columns, with consecutive ids. */
    sealed interface Computation extends Unary {
        int firstId();

        List<QueryPlan.Column> columns();

        @Override
        default List<Integer> columnIds() {
            return ids(firstId(), columns().size());
        }
    }

    /** {@linkplain QueryPlan.Value Values}, in one row for each of the source's. */
    record Project(Relation source, int firstId, List<QueryPlan.Column> columns) implements Computation {
        @Override
        public Relation withSources(List<Relation> sources) {
            return new Project(sources.getFirst(), firstId, columns);
        }
    }

    /** Keys and {@linkplain QueryPlan.Measure measures}, in one row for each group that could exist. */
    record Aggregate(Relation source, int firstId, List<QueryPlan.Column> columns) implements Computation {
        @Override
        public Relation withSources(List<Relation> sources) {
            return new Aggregate(sources.getFirst(), firstId, columns);
        }
    }

    private static List<Integer> ids(int first, int count) {
        return IntStream.range(first, first + count).boxed().toList();
    }
}
