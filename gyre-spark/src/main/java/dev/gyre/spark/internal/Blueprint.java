package dev.gyre.spark.internal;

import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.Planner;
import dev.gyre.sql.query.run.Compressing;
import dev.gyre.sql.query.run.SquashedDelivery;
import dev.gyre.sql.query.run.Steps;
import dev.gyre.sql.table.Schema;
import java.io.Serializable;
import java.util.List;

/** With the schema, all that planning needs. Planning is deterministic, so this is sent in place of the plan. */
record Blueprint(String sql, boolean squash, List<String> tableNames, long rows, List<Integer> dictionarySizes)
        implements Serializable {
    Steps steps(Schema schema) {
        return new Steps(
                Planner.plan(sql, new Catalog(tableNames, schema, rows, dictionarySizes)),
                schema,
                squash ? new SquashedDelivery() : new Compressing());
    }
}
