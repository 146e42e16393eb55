package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.syntax.Syntax;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What names, aggregates, subqueries and window functions mean in one clause.
 *
 * @param bounds the columns that a filter has shown not to be NULL, with the values that it leaves them
 * @param groups null if the clause is of one row, and otherwise the groups that it is of
 * @param windows null if no window function may stand here
 * @param place completes "is not allowed in"
 */
record RowScope(
        QueryBinder query,
        TableNames names,
        Map<Integer, Bounds.Bound> bounds,
        SubqueryBinder subqueries,
        @Nullable GroupScope groups,
        @Nullable WindowBinder windows,
        String place)
        implements Binder.Scope {
    /** For a clause of one row, with subqueries of its own. */
    RowScope(QueryBinder query, TableNames names, Map<Integer, Bounds.Bound> bounds, String place) {
        this(query, names, bounds, new SubqueryBinder(query), null, null, place);
    }

    Binder binder() {
        return new Binder(query.terms().exprs, this);
    }

    /** The same names in another place, where no window function may stand. */
    RowScope in(String otherPlace) {
        return new RowScope(query, names, bounds, subqueries, groups, null, otherPlace);
    }

    RowScope with(WindowBinder allowed) {
        return new RowScope(query, names, bounds, subqueries, groups, allowed, place);
    }

    static boolean isAggregate(Syntax syntax) {
        return syntax instanceof Syntax.Call call && (call.name().equals("GROUPING") || Functions.isAggregate(call));
    }

    @Override
    public @Nullable Typed resolve(Syntax syntax) {
        if (groups != null && groups.isKey(syntax)) {
            return groups.resolve(syntax);
        }
        return switch (syntax) {
            case Syntax.Name name
            when names.isOuter(name) -> Objects.requireNonNull(query.outer()).resolve(name);
            case Syntax.Name name ->
                groups != null ? groups.resolve(name) : names.column(name).value.apply(bounds);
            case Syntax.Subquery subquery -> subqueries.bind(subquery, this);
            case Syntax.Windowed call -> {
                if (windows == null) {
                    throw call.at()
                            .error(
                                    ErrorCode.GROUPING_ERROR,
                                    "a window function is not allowed in " + place + "; compute it in a subquery");
                }
                yield windows.bind(call);
            }
            case Syntax.Call call
            when query.terms().models.names().contains(call.name()) -> {
                if (call.distinct()) {
                    throw call.at()
                            .error(
                                    ErrorCode.SYNTAX_ERROR,
                                    call.name() + " is not an aggregate, so it takes no DISTINCT");
                }
                yield ModelCall.bind(
                        query.terms().models,
                        call.operands(),
                        binder().invoke(call.name(), call.operands(), call.at()));
            }
            case Syntax.Call call when isAggregate(call) -> aggregate(call);
            default -> null;
        };
    }

    private @Nullable Typed aggregate(Syntax.Call call) {
        if (call.contains(part -> part instanceof Syntax.Name name && names.isOuter(name))
                && !call.contains(part -> part instanceof Syntax.Name name && !names.isOuter(name))) {
            throw call.at().unsupported("an aggregate of an outer query's columns alone", "compute it in that query");
        }
        if (groups == null) {
            throw call.at()
                    .error(
                            ErrorCode.GROUPING_ERROR,
                            call.name() + " is not allowed in " + place
                                    + (place.equals("WHERE") ? "; use HAVING" : ""));
        }
        return call.name().equals("GROUPING") ? groups.leftOut(call) : groups.resolve(call);
    }
}
