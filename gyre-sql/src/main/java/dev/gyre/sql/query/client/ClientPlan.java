package dev.gyre.sql.query.client;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * How the key holder gets from the server's rows to the answer. It is stored in the result file, so decryption needs
 * neither the tables nor a planner.
 *
 * @param root receives the rows of the parts, and gives rows that begin with the answer's values; sort keys may follow
 */
public record ClientPlan(List<PartPlan> parts, ClientOperator root, List<AnswerColumn> answer) {
    /** Refuses a plan that would carry a model to the key holder. */
    public ClientPlan {
        if (Stream.concat(Stream.of(root), parts.stream().map(PartPlan::root))
                .flatMap(operator -> operator.inOrder().stream())
                .flatMap(operator -> switch (operator) {
                    case ClientOperator.Compute compute -> compute.formula().steps().stream();
                    case HashJoin join -> join.condition().steps().stream();
                    default -> Stream.<Formula.Step>of();
                })
                .anyMatch(step -> step.op() == Op.SCORE)) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED,
                    "the key holder would need the model to finish this query, and a model stays at the server; call it"
                            + " on the columns of one table, in a query whose rows or groups the server can compute");
        }
    }

    /**
     * The answer's rows, with one value for each {@link AnswerColumn}. The server's rows are read only as they are needed.
     *
     * @param server each part's rows from the start, decrypted, and with text in the place of codes
     */
    public RowStream run(IntFunction<RowStream> server, Workspace workspace) {
        IntFunction<RowStream> finished =
                part -> parts.get(part).root().rows(new Evaluation(_ -> server.apply(part), workspace));
        return root.rows(new Evaluation(finished, workspace)).map(row -> row.subList(0, answer.size()));
    }
}
