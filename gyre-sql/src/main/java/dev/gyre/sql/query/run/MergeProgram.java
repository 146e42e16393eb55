package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.EncInt;
import dev.gyre.Engine;
import dev.gyre.Program;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.method.Session;
import dev.gyre.sql.query.plan.QueryPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Merges pairs of partial aggregates under encryption. A partial is a ciphertext for each of a method's columns. */
final class MergeProgram {
    private final int groups;
    private final int columns;
    private final Program program;

    MergeProgram(QueryPlan plan, List<Integer> columns) {
        this.groups = plan.secretGroups();
        this.columns = columns.size();
        this.program = Program.trace(p -> {
            for (int i = 0; i < columns.size(); i++) {
                EncInt left = p.input("left" + i, Partial.type(plan, columns.get(i)));
                EncInt right = p.input("right" + i, left.type());
                p.output(
                        "merged" + i,
                        switch (((QueryPlan.Measure) plan.columns().get(columns.get(i))).reducer()) {
                            case COLLECT -> throw new IllegalArgumentException("only the key holder collects values");
                            case SUM -> left.add(right);
                            case MIN -> left.min(right);
                            case MAX -> left.max(right);
                        });
            }
        });
    }

    QueryCost cost(long pairs, Engine engine) {
        return QueryCost.of(engine.cost(program, pairs * groups));
    }

    /** Merges all the pairs in one run. */
    List<List<Ciphertext>> run(List<List<Ciphertext>> left, List<List<Ciphertext>> right, Session session) {
        Map<String, Ciphertext> inputs = new HashMap<>();
        for (int i = 0; i < columns; i++) {
            inputs.put("left" + i, column(left, i));
            inputs.put("right" + i, column(right, i));
        }
        Map<String, Ciphertext> outputs = session.run(program, inputs);
        return LongStream.range(0, left.size())
                .mapToObj(pair -> IntStream.range(0, columns)
                        .mapToObj(i -> Objects.requireNonNull(outputs.get("merged" + i))
                                .slice(pair * groups, (pair + 1) * groups))
                        .toList())
                .toList();
    }

    private static Ciphertext column(List<List<Ciphertext>> partials, int column) {
        return Ciphertext.concat(
                partials.stream().map(partial -> partial.get(column)).toList());
    }
}
