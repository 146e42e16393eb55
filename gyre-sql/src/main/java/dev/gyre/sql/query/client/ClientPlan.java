package dev.gyre.sql.query.client;

import java.util.List;
import java.util.function.IntFunction;

/**
 * How the key holder gets from the server's rows to the answer. It is stored in the result file, so decryption needs
 * neither the tables nor a planner.
 *
 * @param root receives the rows of the parts, and gives rows that begin with the answer's values; sort keys may follow
 */
public record ClientPlan(List<PartPlan> parts, ClientOperator root, List<AnswerColumn> answer) {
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
