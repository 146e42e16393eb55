package dev.gyre.spark.internal;

import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.sql.query.Cluster;
import dev.gyre.sql.query.Cluster.Request;
import dev.gyre.sql.query.NamedTable;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.run.PhysicalPlan;
import dev.gyre.sql.query.run.PlanFile;
import dev.gyre.sql.table.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.SerializableConfiguration;

/** The driver's side of a query: it checks and plans, has the executors compute, and joins what they wrote. */
public final class Driver {

    private final JavaSparkContext spark;
    private final ServerKey key;
    private final SharedKey.Source shared;

    public Driver(SparkSession spark, ServerKey key, SharedKey.Source shared) {
        this.spark = JavaSparkContext.fromSparkContext(spark.sparkContext());
        this.key = key;
        this.shared = shared;
    }

    /** Progress is in tasks. */
    public Cluster.Written run(Request request, Progress progress) throws IOException {
        Configuration hadoop = spark.hadoopConfiguration();
        long memoryLimit = SparkSettings.memoryLimit(spark.getConf());
        SparkSettings.requireSchedulable(spark.getConf());
        List<Part> parts = Part.list(request.table(), hadoop);
        Map<String, List<Part>> further = new LinkedHashMap<>();
        for (var table : request.options().tables().entrySet()) {
            further.put(
                    table.getKey(),
                    Part.list(table.getValue().stream().map(Object::toString).toList(), hadoop));
        }
        List<Part> inputs = Stream.concat(
                        parts.stream(), further.values().stream().flatMap(List::stream))
                .toList();
        Map<Table, List<Part>> partsOf = new LinkedHashMap<>();
        // A folder's parts go by the folder's name.
        List<String> names =
                request.table().stream().map(name -> new Path(name).getName()).toList();
        try (Destination result = new Destination(Place.of(request.result(), hadoop), inputs, hadoop);
                PartReader reader = new PartReader(hadoop);
                Query query = request.query().on(open(names, parts, further, reader, partsOf));
                Engine pricing = Engine.open(key, EngineOptions.defaults().withDevices("cpu"))) {
            Query.Executor executors = (table, priced, sink) -> {
                PhysicalPlan plan = priced.physical();
                ScratchFolder scratch = new ScratchFolder(
                        result.scratch(), plan.plan().columns().size());
                LongAccumulator bootstraps = spark.sc().longAccumulator("bootstraps");
                List<List<Part>> byPlace = List.copyOf(partsOf.values());
                Map<Integer, List<Part>> joined = new HashMap<>();
                plan.plan().joins().stream()
                        .filter(join -> join.source().encrypted())
                        .forEach(join -> joined.put(
                                join.source().table(), byPlace.get(join.source().table())));
                Worker worker = new Worker(
                        PlanFile.write(plan, table.files().getFirst()),
                        table.origins(Objects.requireNonNull(partsOf.get(table))),
                        joined,
                        result.scratch().path(),
                        shared.share(),
                        memoryLimit,
                        new SerializableConfiguration(hadoop),
                        bootstraps);
                if (!priced.splits().isEmpty()) {
                    for (String file : new Jobs(spark, worker, progress).run(priced, scratch)) {
                        scratch.read(file, sink);
                        scratch.delete(file);
                    }
                }
                return bootstraps.sum();
            };
            List<Query.Outcome> outcome = new ArrayList<>();
            long bytes = result.write(out -> outcome.add(query.runWith(pricing, out, executors)));
            return new Cluster.Written(outcome.getFirst(), bytes);
        }
    }

    /** Opens the tables, and notes the parts of each. */
    private static List<NamedTable> open(
            List<String> names,
            List<Part> main,
            Map<String, List<Part>> further,
            PartReader reader,
            Map<Table, List<Part>> partsOf)
            throws IOException {
        List<NamedTable> tables = new ArrayList<>();
        for (Map.Entry<String, List<Part>> table : further.entrySet()) {
            tables.add(new NamedTable(List.of(table.getKey()), Table.open(table.getValue(), reader::table)));
            partsOf.put(tables.getLast().table(), table.getValue());
        }
        tables.add(NamedTable.main(names, Table.open(main, reader::table)));
        partsOf.put(tables.getLast().table(), main);
        return tables;
    }
}
