package dev.gyre.spark.internal;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.SquashingKey;
import dev.gyre.sql.query.Cluster.Outcome;
import dev.gyre.sql.query.Cluster.Request;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.result.Finish;
import dev.gyre.sql.query.result.ResultWriter;
import dev.gyre.sql.query.run.Split;
import dev.gyre.sql.query.run.Steps;
import dev.gyre.sql.query.run.Survey;
import dev.gyre.sql.table.Table;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.SerializableConfiguration;

/** The driver's side of a query: it checks and plans, has the executors compute, and joins what they wrote. */
public final class Driver {
    /** The most memory that an executor's engine takes on each device. */
    static final String MEMORY = "spark.gyre.memory";

    private final JavaSparkContext spark;
    private final ServerKey key;
    private final SharedKey.Source shared;

    public Driver(SparkSession spark, ServerKey key, SharedKey.Source shared) {
        this.spark = JavaSparkContext.fromSparkContext(spark.sparkContext());
        this.key = key;
        this.shared = shared;
    }

    /** Progress is in tasks. */
    public Outcome run(Request request, Progress progress) throws IOException {
        Configuration hadoop = spark.hadoopConfiguration();
        long memoryLimit = memoryLimit();
        List<Part> parts = Part.list(request.table(), hadoop);
        try (Destination result = new Destination(Place.of(request.result(), hadoop), parts, hadoop);
                PartReader reader = new PartReader(hadoop);
                Table table = Table.open(parts, reader::table)) {
            Blueprint blueprint = blueprint(request, table);
            Steps steps = blueprint.steps(table.schema());
            table.keyId().require(Access.keyId(key), parts.getFirst().name(), "the server key");
            if (request.squash()) {
                SquashingKey.in(Access.material(key));
            }
            List<Split> splits = Survey.of(steps, table.files(), table.rows() / Jobs.wanted(spark))
                    .splits();

            Finish finish = steps.plan().finish();
            Scratch scratch = new Scratch(result.scratch(), finish.columns());
            LongAccumulator bootstraps = spark.sc().longAccumulator("bootstraps");
            Worker worker = new Worker(
                    blueprint,
                    parts,
                    result.scratch().path(),
                    shared.share(),
                    memoryLimit,
                    new SerializableConfiguration(hadoop),
                    bootstraps);
            List<String> files = splits.isEmpty()
                    ? List.of()
                    : new Jobs(spark, worker, progress).run(splits, steps.plan().aggregates(), scratch);

            long bytes = result.write(out -> {
                ResultWriter writer = new ResultWriter(
                        out, table.keyId().and(Access.keyId(key)), request.sql(), finish, table.files());
                for (String file : files) {
                    scratch.read(file, writer::write);
                    scratch.delete(file);
                }
                writer.finish();
            });
            return new Outcome(bootstraps.sum(), bytes);
        }
    }

    /** A folder's parts go by the folder's name. */
    private static Blueprint blueprint(Request request, Table table) {
        Catalog catalog = Catalog.of(table.files());
        List<String> names = request.table().stream()
                .map(name -> Catalog.baseName(new Path(name).getName()))
                .distinct()
                .toList();
        return new Blueprint(request.sql(), request.squash(), names, catalog.rows(), catalog.dictionarySizes());
    }

    private long memoryLimit() {
        String size = spark.getConf().get(MEMORY, String.valueOf(Long.MAX_VALUE));
        long bytes;
        try {
            bytes = spark.getConf().getSizeAsBytes(MEMORY, size);
        } catch (IllegalArgumentException _) {
            bytes = 0;
        }
        if (bytes <= 0) {
            throw new GyreException(MEMORY + " is '" + size + "', which is not a size such as 512m or 8g");
        }
        return bytes;
    }
}
