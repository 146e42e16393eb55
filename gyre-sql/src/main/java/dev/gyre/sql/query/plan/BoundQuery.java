package dev.gyre.sql.query.plan;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A query with its names and types checked. Its columns are expressions of the node's rows, so a query that reads it
 * as a table sees through to the tables below.
 *
 * @param mostRows how many rows it can have
 */
record BoundQuery(Node node, List<String> names, List<BoundSelect.Result> columns, long mostRows) {
    /** A bound on the rows of any join or union of two tables that have at most so many. */
    static long together(long a, long b) {
        return BigInteger.valueOf(a)
                .multiply(BigInteger.valueOf(b))
                .max(BigInteger.valueOf(a).add(BigInteger.valueOf(b)))
                .multiply(BigInteger.TWO)
                .min(BigInteger.valueOf(Long.MAX_VALUE))
                .longValueExact();
    }

    /** The same rows, with the clauses that end a query. There is one more result for each order. */
    static BoundQuery ended(
            Terms terms,
            Node node,
            List<String> names,
            List<BoundSelect.Result> results,
            long mostRows,
            Node.Ending ending) {
        return ending.equals(Node.Ending.NONE)
                ? new BoundQuery(node, names, results, mostRows)
                : output(terms, node, names, results, mostRows, ending);
    }

    /** The same, with the results as columns of their own even if no clause ends the query. */
    static BoundQuery output(
            Terms terms,
            Node node,
            List<String> names,
            List<BoundSelect.Result> results,
            long mostRows,
            Node.Ending ending) {
        Node.Output output = terms.output(node, results, ending);
        List<BoundSelect.Result> columns = IntStream.range(0, names.size())
                .mapToObj(i -> new BoundSelect.Result(
                        terms.decimals.unfold(
                                results.get(i).value(),
                                terms.column(
                                        output.ids().get(i), output.values().get(i), false)),
                        results.get(i).at()))
                .toList();
        return new BoundQuery(output, names, columns, mostRows);
    }
}
