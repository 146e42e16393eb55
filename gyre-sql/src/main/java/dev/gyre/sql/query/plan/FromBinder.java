package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.plan.TableNames.Field;
import dev.gyre.sql.query.syntax.From;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code FROM} clause to its rows and its columns. */
final class FromBinder {
    /** Rows, their columns, and how many there can be. */
    record Source(Node node, List<Field> fields, long mostRows) {}

    private final QueryBinder query;
    private final Terms terms;
    private final Set<String> taken = new HashSet<>();
    private final List<Node.Scan> scans = new ArrayList<>();

    FromBinder(QueryBinder query) {
        this.query = query;
        this.terms = query.terms();
    }

    /** The stored tables that the clause names itself. */
    List<Node.Scan> scans() {
        return scans;
    }

    Source bind(@Nullable From from) {
        return switch (from) {
            case null -> new Source(new Node.OneRow(), List.of(), 1);
            case From.Derived derived ->
                derived(
                        query.bind(derived.query()),
                        derived.alias(),
                        derived.alias().name(),
                        derived.at());
            case From.Named named -> {
                Supplier<BoundQuery> with = query.named().get(Names.fold(named.table()));
                String name = Objects.requireNonNullElse(named.alias().name(), named.table());
                yield with != null ? derived(with.get(), named.alias(), name, named.at()) : stored(named, name);
            }
            case From.Series series -> {
                String name = Objects.requireNonNullElse(series.alias().name(), "generate_series");
                yield derived(SeriesBinder.bind(query, series, name), series.alias(), name, series.at());
            }
            case From.Joined joined -> join(joined, bind(joined.left()), bind(joined.right()));
        };
    }

    static List<String> renamed(List<String> names, From.Alias alias, Position at) {
        if (alias.columns().size() > names.size()) {
            throw at.error(
                    ErrorCode.UNDEFINED_COLUMN,
                    alias.name() + " names " + alias.columns().size() + " columns, and has " + names.size());
        }
        return Stream.concat(
                        alias.columns().stream(),
                        names.stream().skip(alias.columns().size()))
                .toList();
    }

    private String claim(String name, Position at) {
        if (!taken.add(TableNames.fold(name))) {
            throw at.error(
                    ErrorCode.AMBIGUOUS_NAME,
                    "FROM has two tables named " + Syntax.Name.spell(name) + "; give one an alias");
        }
        return TableNames.fold(name);
    }

    private Source derived(BoundQuery table, From.Alias alias, @Nullable String name, Position at) {
        List<String> names = renamed(table.names(), alias, at);
        String folded = name == null ? null : claim(name, at);
        List<Field> fields = IntStream.range(0, names.size())
                .mapToObj(i -> new Field(
                        folded,
                        List.of(),
                        names.get(i),
                        terms.shortNames.getOrDefault(names.get(i), names.get(i)),
                        _ -> table.columns().get(i).value(),
                        false))
                .toList();
        return new Source(table.node(), fields, table.mostRows());
    }

    private Source stored(From.Named from, String name) {
        List<Catalog> tables = query.tables();
        int index = IntStream.range(0, tables.size())
                .filter(i -> tables.get(i).names().stream()
                        .map(TableNames::fold)
                        .anyMatch(TableNames.fold(from.table())::equals))
                .findFirst()
                .orElseThrow(() -> TableNames.noTable(
                        from.table(),
                        tables.stream()
                                .flatMap(FromBinder::shownNames)
                                .distinct()
                                .toList(),
                        from.at()));
        Catalog catalog = tables.get(index);
        Schema schema = catalog.schema();
        Node.Scan scan = new Node.Scan(
                index,
                catalog,
                terms.newIds(schema.storedSize()),
                from.table(),
                from.at(),
                List.of(),
                Map.of(),
                Map.of());
        scans.add(scan);
        terms.noteFingerprints(scan);
        String folded = claim(name, from.at());
        List<String> aliases = catalog.names().stream().map(TableNames::fold).toList();
        List<String> names = renamed(schema.names(), from.alias(), from.at());
        List<Field> fields = IntStream.range(0, names.size())
                .mapToObj(i ->
                        new Field(folded, aliases, names.get(i), names.get(i), bounds -> value(scan, i, bounds), false))
                .toList();
        return new Source(scan, fields, catalog.rows());
    }

    /** A table of many files has as many names. */
    private static Stream<String> shownNames(Catalog table) {
        return table.names().size() > 3
                ? Stream.of(table.names().getFirst(), table.names().getLast())
                : table.names().stream();
    }

    private Typed value(Node.Scan scan, int column, Map<Integer, Bounds.Bound> bounds) {
        Typed value = ColumnValues.of(
                terms.exprs,
                scan.catalog().schema(),
                column,
                index -> terms.stored(scan, index, bounds.get(scan.firstId() + index)));
        // A header alone makes integers of all its columns, so without rows those suit any use.
        return scan.catalog().rows() == 0 && value.type() == SqlType.INTEGER ? value.as(SqlType.NULL) : value;
    }

    private Source join(From.Joined join, Source left, Source right) {
        Position at = join.at();
        TableNames leftNames = new TableNames(left.fields(), null), rightNames = new TableNames(right.fields(), null);
        List<Syntax.Name> shared = (join.natural()
                        ? left.fields().stream()
                                .filter(field -> !field.merged)
                                .map(field -> field.shortName)
                                .distinct()
                        : join.using().stream())
                .map(name -> new Syntax.Name(null, name, false, at))
                .filter(name -> !join.natural() || rightNames.isColumn(name))
                .toList();
        List<Field> fields =
                Stream.concat(left.fields().stream(), right.fields().stream()).toList();
        RowScope scope = new RowScope(query, query.names(fields), Map.of(), "ON");
        Expr condition = scope.subqueries().condition(join.on(), scope);
        for (Syntax.Name name : shared) {
            Invocation pair = pair(leftNames.column(name), rightNames.column(name), at);
            condition = terms.exprs.call(Op.AND, condition, pair.compare(Op.EQUAL, pair.argument(0), pair.argument(1)));
        }
        Term on = new Term(
                terms.onFingerprints(condition),
                "ON",
                join.on() == null ? at : join.on().at());

        From.Kind kind = join.kind();
        Source a = kind == From.Kind.RIGHT || kind == From.Kind.FULL ? optional(left) : left;
        Source b = kind == From.Kind.LEFT || kind == From.Kind.FULL ? optional(right) : right;
        Node node;
        if (kind == From.Kind.INNER) {
            Node pairs = new Node.Join(HashJoin.Kind.INNER, a.node(), b.node(), on.with(terms.exprs.truth(true)));
            node = new Node.Filter(scope.subqueries().over(pairs), on);
        } else {
            List<Node> sides = scope.subqueries().overEither(a.node(), b.node(), on.at());
            sides = kind == From.Kind.RIGHT ? sides.reversed() : sides;
            node = new Node.Join(
                    kind == From.Kind.FULL ? HashJoin.Kind.FULL : HashJoin.Kind.LEFT,
                    sides.getFirst(),
                    sides.getLast(),
                    on);
        }

        List<Field> all = new ArrayList<>(a.fields());
        all.addAll(b.fields());
        List<Field> merged = new ArrayList<>();
        for (Syntax.Name name : shared) {
            int i = fields.indexOf(leftNames.column(name)), j = fields.indexOf(rightNames.column(name));
            Invocation pair = pair(all.get(i), all.get(j), at);
            Typed value = kind == From.Kind.FULL
                    ? terms.decimals.coalesce(pair.unify(pair.arguments()))
                    : pair.argument(kind == From.Kind.RIGHT ? 1 : 0);
            merged.add(new Field(null, List.of(), all.get(i).name, all.get(i).shortName, _ -> value, false));
            all.set(i, all.get(i).asMerged());
            all.set(j, all.get(j).asMerged());
        }
        all.addAll(0, merged);
        return new Source(node, all, BoundQuery.together(left.mostRows(), right.mostRows()));
    }

    private Invocation pair(Field a, Field b, Position at) {
        return new Invocation(terms.exprs, "USING", List.of(a.value.apply(Map.of()), b.value.apply(Map.of())), at);
    }

    /** The side of an outer join whose columns are NULL beside a row with no partner. They are computed before the join, under new ids. */
    private Source optional(Source side) {
        Map<Integer, Expr> values = new LinkedHashMap<>();
        List<Field> fields = new ArrayList<>();
        for (Field field : side.fields()) {
            Typed value = field.value.apply(Map.of());
            Expr form = terms.decimals.foldable(value);
            int id = terms.newId();
            values.put(id, form);
            fields.add(field.with(terms.decimals.unfold(value, terms.column(id, form, true))));
        }
        return new Source(new Node.Extend(side.node(), values), fields, side.mostRows());
    }
}
