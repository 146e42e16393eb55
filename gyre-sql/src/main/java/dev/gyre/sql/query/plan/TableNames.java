package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.syntax.Literals;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Select;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the names of one statement refer to: its table, and that table's columns. */
final class TableNames {
    private final Catalog catalog;
    private final Map<String, Integer> columns = new HashMap<>();
    private final Map<List<Object>, Integer> shapes = new HashMap<>();
    private final IdentityHashMap<Syntax, Integer> known = new IdentityHashMap<>();

    /** Checks the name in {@code FROM}, and every name that stands before a column's. */
    TableNames(Select select, Catalog catalog) {
        this.catalog = catalog;
        catalog.schema().names().forEach(name -> columns.put(Names.fold(name), columns.size()));
        List<String> tables = Stream.concat(catalog.names().stream(), Stream.of("t"))
                .distinct()
                .toList();
        Set<String> accepted = tables.stream()
                .flatMap(table -> Stream.of(table, "public." + table))
                .map(Names::fold)
                .collect(Collectors.toSet());
        Select.From from = select.from();
        if (!accepted.contains(Names.fold(from.table()))) {
            refuseTable(from.table(), tables, from.at());
        }
        if (from.alias() != null) {
            accepted.add(Names.fold(from.alias()));
        }
        for (Syntax.Reference reference : select.references()) {
            String table = reference.table();
            if (table != null && !accepted.contains(Names.fold(table))) {
                // What looks like a table's name may be the first half of a column's, as in sepal.length.
                for (String column : catalog.schema().names()) {
                    if (Names.fold(column).startsWith(Names.fold(table + "."))) {
                        throw reference
                                .at()
                                .error(
                                        ErrorCode.UNDEFINED_TABLE,
                                        "a name with a dot takes double quotes, as in " + Syntax.Name.spell(column));
                    }
                }
                refuseTable(table, tables, reference.at());
            }
        }
    }

    private static void refuseTable(String table, List<String> tables, Position at) {
        List<String> shown = tables.size() > 3 ? List.of(tables.getFirst(), "t") : tables;
        throw at.error(
                ErrorCode.UNDEFINED_TABLE,
                "there is no table " + Literals.shorten(table) + "; call it "
                        + shown.stream().map(Syntax.Name::spell).collect(Collectors.joining(" or ")));
    }

    Catalog catalog() {
        return catalog;
    }

    boolean isColumn(Syntax.Name name) {
        return columns.containsKey(Names.fold(name.name()));
    }

    /** A column's index in the schema. */
    int column(Syntax.Name name) {
        Integer index = columns.get(Names.fold(name.name()));
        if (index != null) {
            return index;
        }
        if (Names.fold(name.name()).matches("current_(date|time|timestamp)") && !name.quoted()) {
            throw name.at().unsupported(name.name(), "write the date, as in DATE '2024-12-31'");
        }
        String nearest = Names.nearest(name.name(), catalog.schema().names()).orElseThrow();
        throw name.at()
                .error(
                        ErrorCode.UNDEFINED_COLUMN,
                        "there is no column " + Syntax.Name.spell(name.name()) + "; did you mean "
                                + Syntax.Name.spell(nearest) + "?"
                                + (name.quoted() ? " Text takes single quotes, as in '" + name.name() + "'" : ""));
    }

    /**
     * A number that is equal for expressions that are written alike, but for case, spaces, parentheses and the table's name.
     * Keys are recognised by it, so that whether a query is valid never depends on what its table lets fold away.
     */
    int shape(Syntax syntax) {
        Integer shape = known.get(syntax);
        if (shape == null) {
            List<Object> parts = new ArrayList<>(
                    switch (syntax) {
                        case Syntax.Name name -> List.of("name", Names.fold(name.name()));
                        case Syntax.Star _ -> List.of("star");
                        case Syntax.Literal literal ->
                            List.of(literal.value().getClass(), literal.value().toString());
                        case Syntax.Interval interval -> List.of(interval.amount(), interval.months());
                        case Syntax.Cast cast -> List.of(cast.type(), cast.scale());
                        case Syntax.Call call -> List.of(call.name(), call.distinct());
                    });
            for (Syntax operand : syntax.operands()) {
                parts.add(shape(operand));
            }
            shape = shapes.computeIfAbsent(parts, _ -> shapes.size());
            known.put(syntax, shape);
        }
        return shape;
    }
}
