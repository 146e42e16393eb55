package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.model.Models;
import dev.gyre.sql.query.syntax.Over;
import dev.gyre.sql.query.syntax.Parser;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** SQL text to a {@link StatementPlan}: parses it, binds it to a tree of {@link Node}s, and cuts that into fragments. */
public final class QueryPlanner {
    private QueryPlanner() {}

    /**
     * Plans a statement on the tables that it names.
     *
     * @param revealRows whether the key holder may finish it on the rows of a table under a public key
     */
    public static StatementPlan plan(String sql, List<Catalog> tables, boolean revealRows) {
        return plan(sql, tables, revealRows ? RowTravel.ANY : RowTravel.OWN, ClearRows.NONE, new Models());
    }

    /** The same, with models, and the joins that the server can make from the tables' clear columns. The plan then holds those rows. */
    public static StatementPlan plan(
            String sql, List<Catalog> tables, RowTravel travel, ClearRows clear, Models models) {
        for (String name : models.names()) {
            if (Functions.exists(name) || Over.FUNCTIONS.contains(name) || name.equals("GROUPING")) {
                throw new GyreException(
                        ErrorCode.INVALID_ARGUMENT, name + " is a function of SQL; give the model another name");
            }
        }
        Parser.Parsed parsed = Parser.statement(
                sql, List.of(), name -> Functions.exists(name) || models.names().contains(name), Functions::aggregates);
        return plan(new Terms(models), parsed, tables, travel, clear);
    }

    /**
     * The same for a query that is being prepared. Its fragments must be {@linkplain Concealer#conceal concealed}.
     *
     * @param parameters the values of {@code $1}, {@code $2} and so on. Each is planned as a literal would be
     */
    public static StatementPlan planSealed(String sql, List<Cell> parameters, List<Catalog> tables, RowTravel travel) {
        Terms terms = new Terms(new Models());
        terms.exprs.sealConstants();
        return plan(terms, parse(sql, parameters), tables, travel, ClearRows.NONE);
    }

    private static StatementPlan plan(
            Terms terms, Parser.Parsed sql, List<Catalog> tables, RowTravel travel, ClearRows clear) {
        BoundQuery query = new QueryBinder(terms, tables, Map.of(), null).bind(sql.query());
        List<AnswerColumn> answer = new ArrayList<>();
        for (BoundSelect.Result column : query.columns()) {
            answer.add(new AnswerColumn(
                    query.names().get(answer.size()),
                    column.value().type(),
                    column.value().scale()));
        }
        Function<Boolean, StatementPlan> cut = dear -> {
            ServerJoins.Reach reach = new ServerJoins.Reach(new PartnerReader(clear), dear, new LinkedHashSet<>());
            Fragments fragments = new Fragments(terms, travel, reach);
            ClientOperator root = new TreePlanner(
                            terms, fragments, reach, query.columns().getFirst().at())
                    .answer(query);
            return new StatementPlan(fragments.all(), root, answer);
        };
        try {
            return cut.apply(false);
        } catch (GyreException refusal) {
            if (!refusal.remedies().contains(FragmentPlanner.REVEAL)) {
                throw refusal;
            }
            // Rows that may not travel are joined at the server, whatever that costs.
            return cut.apply(true);
        }
    }

    /** The names that a statement reads as tables, {@linkplain dev.gyre.sql.table.Names#fold folded}. It refuses any error of syntax. */
    public static Set<String> tablesRead(String sql, List<Cell> parameters) {
        return parse(sql, parameters).tables().stream().map(TableNames::fold).collect(Collectors.toUnmodifiableSet());
    }

    private static Parser.Parsed parse(String sql, List<Cell> parameters) {
        return Parser.statement(sql, parameters, Functions::exists, Functions::aggregates);
    }
}
