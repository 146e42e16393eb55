package dev.gyre.sql.query.syntax;

import dev.gyre.sql.table.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.SelectItem;
import net.sf.jsqlparser.statement.select.SetOperationList;
import org.jspecify.annotations.Nullable;

/** Reads one {@code SELECT} on one table, and refuses any other SQL by name and position. */
public final class Parser {
    private static final long MAX_ROWS = 999_999_999_999_999_999L;

    private final Tokens tokens;
    private final ExpressionReader expressions;
    private final List<String> tables;
    private final List<String> columns;
    private long offset;
    private long limit = Long.MAX_VALUE;

    private Parser(String sql, List<String> tables, List<String> columns) {
        this.tables = Stream.concat(tables.stream(), Stream.of("t")).distinct().toList();
        this.columns = columns;
        this.tokens = new Tokens(
                sql, Stream.concat(this.tables.stream(), columns.stream()).toList());
        this.expressions = new ExpressionReader(tokens);
    }

    /**
     * Reads a whole statement.
     *
     * @param tables what {@code FROM} may call the table, besides {@code t}
     * @param columns the table's columns, in order
     */
    public static Select parse(String sql, List<String> tables, List<String> columns) {
        return new Parser(sql, tables, columns).statement();
    }

    private Select statement() {
        if (!tokens.peek(0).equals("SELECT")) {
            throw tokens.at().error(Tokens.shorten(tokens.peek(0)) + " is not supported; a query begins with SELECT");
        }
        var tree = tokens.parse();
        while (tree instanceof SetOperationList union) {
            tree = union.getSelects().getFirst();
        }
        if (!(tree instanceof PlainSelect plain)) {
            throw tokens.refusal();
        }
        Select select = select(plain);
        while (!tokens.accept("")) {
            tokens.expect(";");
        }
        return select;
    }

    private Select select(PlainSelect select) {
        tokens.expect("SELECT");
        if (select.getTop() != null) {
            throw tokens.at().error("TOP is not supported; use LIMIT");
        }
        boolean distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
        if (distinct && tokens.peek(0).equals("ON")) {
            throw tokens.at().unsupported("DISTINCT ON");
        }
        List<Select.Item> items = new ArrayList<>();
        for (SelectItem<?> item : select.getSelectItems()) {
            separate(items);
            items.addAll(item(item));
        }
        List<String> qualifiers = from(select);
        Syntax where = condition("WHERE", select.getWhere());
        List<Syntax> groupBy = groupBy(select);
        Syntax having = condition("HAVING", select.getHaving());
        List<Select.Sort> orderBy = orderBy(select);
        limits();
        expressions.qualifiers().forEach(qualifier -> checkQualifier(qualifier, qualifiers));
        return new Select(distinct, items, where, groupBy, having, orderBy, offset, limit);
    }

    private void separate(List<?> soFar) {
        if (!soFar.isEmpty()) {
            tokens.expect(",");
        }
    }

    private List<Select.Item> item(SelectItem<?> item) {
        Position at = tokens.at();
        if (item.getExpression() instanceof AllColumns) {
            expressions.skipQualifier();
            tokens.expect("*");
            return columns.stream()
                    .map(column -> new Select.Item(new Syntax.Name(column, true, false, at), column))
                    .toList();
        }
        int start = tokens.mark();
        Syntax value = expressions.read(item.getExpression());
        String name = tokens.textSince(start);
        if (item.getAlias() != null) {
            if (!tokens.accept("AS") && tokens.peek(0).startsWith("'")) {
                throw tokens.at().unsupported("a text literal straight after " + Tokens.shorten(name));
            }
            name = tokens.takeName();
        } else if (value instanceof Syntax.Name column) {
            name = columns.stream()
                    .filter(candidate -> matches(candidate, column.name()))
                    .findFirst()
                    .orElse(name);
        }
        return List.of(new Select.Item(value, name));
    }

    /** Reads {@code FROM}, and gives the names that may qualify a column. */
    private List<String> from(PlainSelect select) {
        if (select.getFromItem() == null) {
            throw tokens.at().error("the query needs FROM t");
        }
        tokens.expect("FROM");
        if (!(select.getFromItem() instanceof Table table)) {
            throw tokens.peek(0).equals("(") ? tokens.at().unsupported("a subquery") : tokens.refusal();
        }
        Position at = tokens.at();
        StringBuilder name = new StringBuilder(tokens.takeName());
        while (tokens.accept(".")) {
            name.append('.').append(tokens.takeName());
        }
        List<String> qualifiers = new ArrayList<>(tables);
        if (table.getAlias() != null) {
            tokens.accept("AS");
            qualifiers.add(tokens.takeName());
        }
        if (select.getJoins() != null && !select.getJoins().isEmpty()) {
            throw tokens.at().error("JOIN is not supported; a query reads one table");
        }
        checkTable(new Syntax.Name(name.toString(), at), tables);
        return qualifiers;
    }

    /** What looks like a table's name may be the first half of a column's, as in sepal.length. */
    private void checkQualifier(Syntax.Name qualifier, List<String> known) {
        if (known.stream().noneMatch(name -> matches(name, qualifier.name()))) {
            for (String column : columns) {
                if (Names.fold(column).startsWith(Names.fold(qualifier.name() + "."))) {
                    throw qualifier
                            .at()
                            .error("a name with a dot takes double quotes, as in " + Syntax.Name.spell(column));
                }
            }
        }
        checkTable(qualifier, known);
    }

    private static void checkTable(Syntax.Name table, List<String> known) {
        if (known.stream().noneMatch(name -> matches(name, table.name()))) {
            List<String> shown = known.size() > 3 ? List.of(known.getFirst(), "t") : known;
            throw table.at()
                    .error("there is no table " + Tokens.shorten(table.name()) + "; call it "
                            + String.join(
                                    " or ",
                                    shown.stream().map(Syntax.Name::spell).toList()));
        }
    }

    private static boolean matches(String a, String b) {
        return Names.fold(a).equals(Names.fold(b));
    }

    private @Nullable Syntax condition(String clause, @Nullable Expression condition) {
        if (condition == null) {
            return null;
        }
        tokens.expect(clause);
        return expressions.read(condition);
    }

    private List<Syntax> groupBy(PlainSelect select) {
        List<Syntax> keys = new ArrayList<>();
        if (select.getGroupBy() == null) {
            return keys;
        }
        if (tokens.peek(0).equals("HAVING")) {
            throw tokens.at().error("HAVING must come after GROUP BY");
        }
        tokens.expect("GROUP");
        tokens.expect("BY");
        var list = select.getGroupBy().getGroupByExpressionList();
        if (list == null || list.isEmpty()) {
            throw tokens.refusal();
        }
        return expressions.readAll(list);
    }

    private List<Select.Sort> orderBy(PlainSelect select) {
        List<Select.Sort> sorts = new ArrayList<>();
        for (OrderByElement element :
                Objects.requireNonNullElse(select.getOrderByElements(), List.<OrderByElement>of())) {
            if (sorts.isEmpty()) {
                tokens.expect("ORDER");
                tokens.expect("BY");
            }
            separate(sorts);
            Syntax value = expressions.read(element.getExpression());
            boolean descending = !tokens.accept("ASC") && tokens.accept("DESC");
            boolean nullsFirst = tokens.accept("NULLS") ? tokens.take().equalsIgnoreCase("FIRST") : !descending;
            sorts.add(new Select.Sort(value, descending, nullsFirst));
        }
        return sorts;
    }

    /** Reads {@code LIMIT}, {@code OFFSET} and {@code FETCH}, in any order that the grammar allowed. */
    private void limits() {
        while (true) {
            if (tokens.accept("LIMIT")) {
                limit = tokens.takeCount("LIMIT", MAX_ROWS);
                if (tokens.peek(0).equals(",")) {
                    throw tokens.at().error("LIMIT skip, n is not supported; write LIMIT n OFFSET skip");
                }
            } else if (tokens.accept("OFFSET")) {
                offset = tokens.takeCount("OFFSET", MAX_ROWS);
                skipRows();
            } else if (tokens.accept("FETCH")) {
                tokens.take();
                limit = tokens.peek(0).startsWith("ROW") ? 1 : tokens.takeCount("FETCH", MAX_ROWS);
                skipRows();
                tokens.expect("ONLY");
            } else {
                return;
            }
        }
    }

    private void skipRows() {
        if (!tokens.accept("ROWS")) {
            tokens.accept("ROW");
        }
    }
}
