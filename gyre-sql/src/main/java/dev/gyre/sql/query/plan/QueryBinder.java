package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.plan.BoundSelect.Aggregate;
import dev.gyre.sql.query.plan.BoundSelect.Result;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.From;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Select;
import dev.gyre.sql.query.syntax.Statement;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Names;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query of any form to its meaning.
 *
 * @param named the tables that WITH has named, by their folded names. Each is bound anew wherever it is read
 * @param outer inside a subquery, the clause that it stands in
 */
record QueryBinder(
        Terms terms,
        List<Catalog> tables,
        Map<String, Supplier<BoundQuery>> named,
        @Nullable RowScope outer) {
    /** For a subquery that stands in a clause. */
    QueryBinder within(RowScope clause) {
        return new QueryBinder(terms, tables, named, clause);
    }

    TableNames names(List<TableNames.Field> fields) {
        return new TableNames(fields, outer == null ? null : outer.names());
    }

    BoundQuery bind(Statement statement) {
        return switch (statement) {
            case Select select -> new SelectBinder(this, select).bind();
            case Statement.With with -> {
                QueryBinder binder = this;
                for (From.Derived table : with.tables()) {
                    binder = binder.naming(table);
                }
                yield binder.bind(with.body());
            }
            case Statement.Listed listed ->
                union(listed.rows().stream().map(this::row).toList(), "VALUES", listed.at());
            case Statement.Combined combined ->
                combined.operator() == Statement.Operator.UNION ? union(combined) : compare(combined);
        };
    }

    private QueryBinder naming(From.Derived table) {
        Map<String, Supplier<BoundQuery>> more = new HashMap<>(named);
        more.put(Names.fold(Objects.requireNonNull(table.alias().name())), () -> {
            BoundQuery query = terms.nested(table.at(), () -> bind(table.query()));
            return new BoundQuery(
                    query.node(),
                    FromBinder.renamed(query.names(), table.alias(), table.at()),
                    query.columns(),
                    query.mostRows());
        });
        return new QueryBinder(terms, tables, more, outer);
    }

    private BoundQuery row(List<Syntax> values) {
        RowScope scope = new RowScope(this, names(List.of()), Map.of(), "VALUES");
        List<Result> columns = values.stream()
                .map(value -> new Result(scope.binder().bind(value), value.at()))
                .toList();
        return new BoundQuery(
                scope.subqueries().over(new Node.OneRow()),
                IntStream.rangeClosed(1, values.size())
                        .mapToObj(i -> "column" + i)
                        .toList(),
                columns,
                1);
    }

    private BoundQuery union(Statement.Combined last) {
        Deque<Statement> run = new ArrayDeque<>();
        Statement first = last;
        for (;
                first instanceof Statement.Combined next
                        && next.operator() == last.operator()
                        && next.all() == last.all();
                first = next.left()) {
            run.push(next.right());
        }
        run.push(first);
        BoundQuery all = union(run.stream().map(this::bind).toList(), "UNION", last.at());
        return BoundQuery.ended(
                terms,
                all.node(),
                all.names(),
                all.columns(),
                all.mostRows(),
                new Node.Ending(!last.all(), List.of(), 0, Long.MAX_VALUE));
    }

    /** The rows of one query after another, with each column in one type, at one scale and over one divisor. */
    private BoundQuery union(List<BoundQuery> queries, String operator, Position at) {
        int width = queries.getFirst().columns().size();
        requireWidth(queries, operator, at);
        List<List<Result>> branches =
                queries.stream().<List<Result>>map(_ -> new ArrayList<>()).toList();
        List<Integer> ids = new ArrayList<>();
        List<Result> columns = new ArrayList<>();
        for (int column = 0; column < width; column++) {
            int place = column;
            List<Typed> values = queries.stream()
                    .map(query -> query.columns().get(place).value())
                    .toList();
            List<Typed> alike = terms.decimals.align(new Invocation(terms.exprs, operator, values, at).unify(values));
            boolean fractions = alike.stream().anyMatch(value -> value.variable() != null);
            for (int i = 0; i < alike.size(); i++) {
                Typed value = alike.get(i);
                branches.get(i)
                        .add(new Result(
                                fractions && value.variable() == null
                                        ? value.over(value.constant(), terms.exprs.number(1))
                                        : value,
                                at));
            }
            List<Expr> forms = branches.stream()
                    .map(branch -> terms.decimals.foldable(branch.getLast().value()))
                    .toList();
            Typed first = branches.getFirst().getLast().value();
            ids.add(terms.newId());
            Range range = forms.stream().map(Expr::range).reduce(Range::hull).orElseThrow();
            Expr input = terms.exprs.input(
                    ids.getLast(),
                    new Expr.Traits(
                            range, forms.stream().anyMatch(Expr::nullable), first.type() == SqlType.TEXT, false));
            columns.add(new Result(terms.decimals.unfold(first, input), at));
        }
        List<Node> nodes = IntStream.range(0, queries.size())
                .<Node>mapToObj(i -> terms.output(queries.get(i).node(), branches.get(i), Node.Ending.NONE))
                .toList();
        long rows = queries.stream()
                .mapToLong(BoundQuery::mostRows)
                .reduce(0, (a, b) -> a + Math.min(b, Long.MAX_VALUE - a));
        return new BoundQuery(new Node.Union(nodes, ids), queries.getFirst().names(), columns, rows);
    }

    private static void requireWidth(List<BoundQuery> queries, String operator, Position at) {
        List<Integer> widths =
                queries.stream().map(query -> query.names().size()).distinct().toList();
        if (widths.size() > 1) {
            throw at.error(
                    ErrorCode.SYNTAX_ERROR,
                    operator + " needs as many columns on each side, not " + widths.get(0) + " and " + widths.get(1));
        }
    }

    /** INTERSECT and EXCEPT: counts how often each row occurs on the left and on the right. */
    private BoundQuery compare(Statement.Combined combined) {
        Exprs exprs = terms.exprs;
        Position at = combined.at();
        String operator = combined.operator().name();
        List<BoundQuery> sides = List.of(bind(combined.left()), bind(combined.right()));
        requireWidth(sides, operator, at);
        BoundQuery both = union(List.of(marked(sides.get(0), true, at), marked(sides.get(1), false, at)), operator, at);
        int width = both.names().size();
        List<Term> keys = new ArrayList<>();
        List<Integer> ids = new ArrayList<>();
        List<Result> columns = new ArrayList<>();
        for (Result column : both.columns().subList(0, width)) {
            keys.add(new Term(terms.decimals.foldable(column.value()), operator, at));
            ids.add(terms.newId());
            columns.add(new Result(
                    terms.decimals.unfold(
                            column.value(),
                            terms.column(ids.getLast(), keys.getLast().value(), false)),
                    at));
        }
        Expr isLeft = both.columns().getLast().value().expr();
        List<Aggregate> counts = Stream.of(isLeft, exprs.not(isLeft))
                .map(side -> Aggregate.of(Reducer.SUM, new Term(side, operator, at)))
                .toList();
        int first = terms.newIds(2);
        ids.addAll(List.of(first, first + 1));
        Expr.Traits count = new Expr.Traits(Range.of(0, Long.MAX_VALUE), false, false, false);
        Expr most = exprs.number(combined.all() ? Long.MAX_VALUE : 1);
        Expr left = exprs.call(Op.LEAST, exprs.input(first, count), most), right = exprs.input(first + 1, count);
        Expr times = exprs.call(combined.operator() == Statement.Operator.EXCEPT ? Op.SUBTRACT : Op.LEAST, left, right);
        Node groups = new Node.Grouped(both.node(), new BoundSelect.Grouping(keys, counts), ids);
        return new BoundQuery(new Node.Repeat(groups, times), both.names(), columns, both.mostRows());
    }

    private BoundQuery marked(BoundQuery query, boolean mark, Position at) {
        List<Result> columns = new ArrayList<>(query.columns());
        columns.add(new Result(Typed.bool(terms.exprs.truth(mark)), at));
        return new BoundQuery(query.node(), query.names(), columns, query.mostRows());
    }
}
