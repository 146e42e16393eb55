package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.syntax.Literals;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that one {@code FROM} clause gives, and the names by which they go. */
final class TableNames {
    /** A column. Two are equal only if they are the same one. */
    static final class Field {
        /** The folded name of its table; null if it has none. */
        final @Nullable String table;

        /** Other names of its table, which count if nothing else has them. */
        final List<String> tableAliases;

        final String name;

        /** Another name, which counts if no column has it as its own. */
        final String shortName;

        /** Its value in the rows where a filter has left these bounds. */
        final Function<Map<Integer, Bounds.Bound>, Typed> value;

        /** Whether USING merged it with another, so that only its table's name reaches it. */
        final boolean merged;

        Field(
                @Nullable String table,
                List<String> tableAliases,
                String name,
                String shortName,
                Function<Map<Integer, Bounds.Bound>, Typed> value,
                boolean merged) {
            this.table = table;
            this.tableAliases = tableAliases;
            this.name = name;
            this.shortName = shortName;
            this.value = value;
            this.merged = merged;
        }

        Field with(Typed other) {
            return new Field(table, tableAliases, name, shortName, _ -> other, merged);
        }

        Field asMerged() {
            return new Field(table, tableAliases, name, shortName, value, true);
        }

        private boolean isOf(@Nullable String qualifier, boolean loosely) {
            return qualifier == null
                    ? !merged
                    : fold(qualifier).equals(table) || (loosely && tableAliases.contains(fold(qualifier)));
        }
    }

    private final List<Field> fields;
    private final @Nullable TableNames outer;
    private final Map<String, List<Field>> byName;
    private final Map<String, List<Field>> byShortName;
    private final IdentityHashMap<Syntax, Field> spelledOut = new IdentityHashMap<>();
    private final Map<List<Object>, Integer> shapes = new HashMap<>();
    private final IdentityHashMap<Syntax, Integer> known = new IdentityHashMap<>();

    /** @param outer those of the query that this one is a subquery of */
    TableNames(List<Field> fields, @Nullable TableNames outer) {
        this.fields = fields;
        this.outer = outer;
        byName = fields.stream().collect(Collectors.groupingBy(field -> Names.fold(field.name)));
        byShortName = fields.stream().collect(Collectors.groupingBy(field -> Names.fold(field.shortName)));
    }

    /** The form in which tables' names are compared. All tables are in the schema {@code public}. */
    static String fold(String table) {
        return Names.fold(table).replaceFirst("^public\\.", "");
    }

    /** A name for each column that a star stands for. */
    List<Syntax.Name> spell(Syntax.Star star) {
        boolean loosely = fields.stream().noneMatch(field -> field.isOf(star.table(), false));
        List<Syntax.Name> names = new ArrayList<>();
        for (Field field : fields) {
            if (field.isOf(star.table(), loosely)) {
                names.add(new Syntax.Name(star.table(), field.name, false, star.at()));
                spelledOut.put(names.getLast(), field);
            }
        }
        if (names.isEmpty()) {
            throw star.table() != null
                    ? noTable(star.table(), star.at())
                    : star.at().error(ErrorCode.SYNTAX_ERROR, "SELECT * needs FROM t");
        }
        return names;
    }

    /** The column of this clause that a name means; null if there is none, or if it means an outer query's. */
    @Nullable
    Field find(Syntax.Name name) {
        Field field = find(name, false);
        return field != null || isOuter(name) ? field : find(name, true);
    }

    private @Nullable Field find(Syntax.Name name, boolean loosely) {
        List<Field> found = spelledOut.containsKey(name)
                ? List.of(spelledOut.get(name))
                : Stream.of(byName, byShortName)
                        .map(named -> named.getOrDefault(Names.fold(name.name()), List.of()).stream()
                                .filter(field -> field.isOf(name.table(), loosely))
                                .toList())
                        .filter(some -> !some.isEmpty())
                        .findFirst()
                        .orElse(List.of());
        if (found.size() > 1) {
            throw name.at()
                    .error(
                            ErrorCode.AMBIGUOUS_NAME,
                            "several columns are named " + Syntax.Name.spell(name.name())
                                    + "; put its table's name and a dot before it, or rename one");
        }
        return found.isEmpty() ? null : found.getFirst();
    }

    /** Whether a name means a column of an outer query. */
    boolean isOuter(Syntax.Name name) {
        boolean hidden = name.table() != null && fields.stream().anyMatch(field -> field.isOf(name.table(), false));
        return outer != null
                && !hidden
                && find(name, false) == null
                && (outer.find(name, false) != null || outer.isOuter(name));
    }

    boolean isColumn(Syntax.Name name) {
        return find(name) != null;
    }

    /** The column that a name means, or the refusal that says what is wrong with the name. */
    Field column(Syntax.Name name) {
        Field field = find(name);
        if (field != null) {
            return field;
        }
        String table = name.table();
        if (table != null && fields.stream().noneMatch(each -> each.isOf(table, true))) {
            throw noTable(table, name.at());
        }
        List<String> names = fields.stream()
                .filter(each -> each.isOf(table, true))
                .map(each -> each.name)
                .toList();
        throw name.at()
                .error(
                        ErrorCode.UNDEFINED_COLUMN,
                        "there is no column " + Syntax.Name.spell(name.name())
                                + Names.nearest(name.name(), names)
                                        .map(nearest -> "; did you mean " + Syntax.Name.spell(nearest) + "?")
                                        .orElse("; the query needs FROM t.")
                                + (name.quoted() ? " Text takes single quotes, as in '" + name.name() + "'" : ""));
    }

    private GyreException noTable(String table, Position at) {
        // What looks like a table's name may be the first half of a column's, as in sepal.length.
        for (Field field : fields) {
            if (Names.fold(field.name).startsWith(Names.fold(table + "."))) {
                return at.error(
                        ErrorCode.UNDEFINED_TABLE,
                        "a name with a dot takes double quotes, as in " + Syntax.Name.spell(field.name));
            }
        }
        return noTable(
                table,
                fields.stream()
                        .flatMap(field -> Stream.ofNullable(field.table))
                        .distinct()
                        .toList(),
                at);
    }

    static GyreException noTable(String table, List<String> tables, Position at) {
        return at.error(
                ErrorCode.UNDEFINED_TABLE,
                "there is no table " + Literals.shorten(table)
                        + (tables.isEmpty()
                                ? ""
                                : tables.stream()
                                        .limit(10)
                                        .map(Syntax.Name::spell)
                                        .collect(Collectors.joining(" or ", "; call it ", ""))));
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
                        case Syntax.Name name -> List.of(identity(name));
                        case Syntax.Literal literal ->
                            List.of(literal.value().getClass(), literal.value().toString());
                        case Syntax.Interval interval -> List.of(interval.amount(), interval.months());
                        case Syntax.Cast cast -> List.of(cast.type(), cast.scale());
                        case Syntax.Call call -> List.of(call.name(), call.distinct());
                        default -> List.of(syntax.getClass(), syntax.at());
                    });
            for (Syntax operand : syntax.operands()) {
                parts.add(shape(operand));
            }
            shape = shapes.computeIfAbsent(parts, _ -> shapes.size());
            known.put(syntax, shape);
        }
        return shape;
    }

    /** A name that several columns have may still be an alias, so it is not refused here. */
    private Object identity(Syntax.Name name) {
        boolean several = name.table() == null
                && !spelledOut.containsKey(name)
                && byName.getOrDefault(Names.fold(name.name()), List.of()).stream()
                                .filter(field -> !field.merged)
                                .count()
                        > 1;
        Field field = several ? null : find(name);
        return field != null ? field : Names.fold(name.table() + "." + name.name());
    }
}
