package dev.gyre.spark.internal;

import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.QueryPlanner;
import dev.gyre.sql.query.run.PhysicalPlan;
import dev.gyre.sql.table.Schema;
import java.io.Serializable;
import java.util.List;

/** With the schema, all that planning needs. Planning is deterministic, so this is sent in place of the plan. */
record Blueprint(
        String sql, Delivery delivery, boolean scans, List<String> tableNames, long rows, List<Integer> dictionarySizes)
        implements Serializable {
    PhysicalPlan steps(Schema schema) {
        return PhysicalPlan.of(
                QueryPlanner.plan(sql, new Catalog(tableNames, schema, rows, dictionarySizes)),
                new QueryContext(schema, rows, false, delivery),
                scans);
    }
}
