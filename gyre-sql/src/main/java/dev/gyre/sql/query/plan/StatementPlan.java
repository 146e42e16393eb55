package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.Apply;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.ClientPlan;
import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.client.WindowPass;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A checked statement: the fragments that the server computes, and how the key holder makes the answer of their rows.
 *
 * @param root receives each fragment's rows as the part of that number
 */
public record StatementPlan(List<Fragment> fragments, ClientOperator root, List<AnswerColumn> answer) {
    /** The key holder's whole plan, once each fragment's has been chosen. */
    public ClientPlan client(List<QueryPlan> chosen) {
        return new ClientPlan(chosen.stream().map(QueryPlan::client).toList(), root, answer);
    }

    /** A phrase for each thing that the key holder does with the parts' rows, in order. */
    public List<String> finishing() {
        return root.inOrder().stream()
                .flatMap(operator -> Stream.ofNullable(
                        switch (operator) {
                            case HashJoin _ -> "join";
                            case Apply _ -> "subqueries";
                            case WindowPass _ -> "window functions";
                            case ClientOperator.Concat _ -> "combine rows";
                            case ClientOperator.Group _ -> "aggregate";
                            case ClientOperator.Distinct _ -> "DISTINCT";
                            case ClientOperator.Sort _ -> "ORDER BY";
                            case ClientOperator.Slice _ -> "LIMIT";
                            default -> null;
                        }))
                .toList();
    }

    /** Refuses what any fragment would refuse, if its encrypted keys may make so many groups. */
    public void check(int maxGroups) {
        fragments.forEach(fragment -> Objects.requireNonNull(fragment.planner().apply(maxGroups)));
    }
}
