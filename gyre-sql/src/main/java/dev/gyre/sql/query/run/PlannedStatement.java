package dev.gyre.sql.query.run;

import dev.gyre.Engine;
import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.plan.StatementPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One way to cut a statement into fragments, with the choice of method for each. */
public record PlannedStatement(StatementPlan statement, List<MethodChoice> choices) {
    /** Each fragment with the methods that are cheapest on an engine. */
    public List<PricedPlan> price(Engine engine, Delivery delivery) throws IOException {
        List<PricedPlan> priced = new ArrayList<>();
        for (MethodChoice choice : choices) {
            priced.add(choice.choose(engine, delivery));
        }
        return priced;
    }

    /** Its {@linkplain #price priced} fragments, to be weighed against a plan that sends no rows. */
    public RowPlan weighed(List<PricedPlan> fragments, Engine engine) throws IOException {
        long bytes = 0;
        for (int i = 0; i < fragments.size(); i++) {
            bytes += choices.get(i)
                    .withoutPartials(fragments.get(i), engine)
                    .total()
                    .resultBytes();
        }
        return new RowPlan(fragments, bytes);
    }
}
