package dev.gyre.spark.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ClientKey;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.runtime.DeviceException;
import dev.gyre.spark.SparkEngine;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.Cluster;
import dev.gyre.sql.query.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real key on two executor processes on loopback, with Kryo as Spark's serializer. */
@Tag("full")
@Timeout(600)
class LostExecutorTest {
    private static final String SQL = "SELECT shop, COUNT(*) FROM t WHERE x > 0 AND shop < 2 GROUP BY shop";

    /** Kills one executor, when a task has ended and the next has begun: both executors are then at work. */
    private static final class Killer extends SparkListener {
        final List<String> lostTasks = new CopyOnWriteArrayList<>();
        private boolean midJob;
        private boolean killed;

        @Override
        public void onTaskStart(SparkListenerTaskStart task) {
            if (midJob && !killed) {
                killed = ProcessHandle.current()
                        .children()
                        .filter(child -> child.info().command().orElse("").endsWith("/java"))
                        .findFirst()
                        .orElseThrow()
                        .destroyForcibly();
            }
        }

        @Override
        public void onTaskEnd(SparkListenerTaskEnd task) {
            midJob = true;
            if (task.reason() instanceof ExecutorLostFailure) {
                lostTasks.add(task.taskInfo().id());
            }
        }
    }

    /** A key whose device is dead for good in the first executor that asks for it. */
    private record Unlucky(String keyFile, String victimFile) implements SharedKey {
        @Override
        public ServerKey load() throws IOException {
            Path victim = Path.of(victimFile);
            String self = String.valueOf(ProcessHandle.current().pid());
            if (Files.notExists(victim)) {
                Files.writeString(victim, self);
            }
            if (Files.readString(victim).equals(self)) {
                throw new DeviceException.Fatal("cuda:0 is unusable until the process restarts");
            }
            return ServerKey.load(Path.of(keyFile));
        }
    }

    @Test
    void anExecutorWhoseDeviceIsDeadGivesWayToANewOne(@TempDir Path folder) throws IOException {
        ClientKey owner = TestKeys.real();
        ServerKey key = owner.serverKey();
        key.save(folder.resolve("server.key"));
        Path victim = folder.resolve("victim");
        Path result = folder.resolve("spark.gyre");
        SparkConf conf = new SparkConf()
                .setMaster("local-cluster[1,1,1024]")
                .set("spark.executor.extraClassPath", System.getProperty("java.class.path"));
        try (Workbench bench = new Workbench(folder, owner).add("x\n1\n2\n");
                SparkSession spark = Sessions.start(conf)) {
            new Driver(
                            spark,
                            key,
                            () -> new Unlucky(folder.resolve("server.key").toString(), victim.toString()))
                    .run(
                            new Cluster.Request(
                                    Shops.names(bench),
                                    "SELECT SUM(x) FROM t",
                                    result.toString(),
                                    QueryOptions.defaults()),
                            Progress.NONE);
            assertThat(victim).exists();
            assertThat(Shops.answer(result, owner)).isEqualTo("3");
        }
    }

    @Test
    void theAnswerIsOneMachinesThoughAnExecutorIsKilled(@TempDir Path folder) throws IOException, InterruptedException {
        ClientKey owner = TestKeys.real();
        SparkConf conf = new SparkConf()
                .setMaster("local-cluster[2,1,1024]")
                .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .set("spark.executor.extraClassPath", System.getProperty("java.class.path"));
        try (Workbench bench = Shops.fill(new Workbench(folder, owner).inPieces(3, Long.MAX_VALUE), 2);
                SparkSession spark = Sessions.start(conf);
                SparkEngine engine = SparkEngine.open(spark, owner.serverKey())) {
            // The driver is listed too.
            while (spark.sparkContext().statusTracker().getExecutorInfos().length < 3) {
                Thread.sleep(100);
            }
            Killer killer = new Killer();
            spark.sparkContext().addSparkListener(killer);
            Path result = folder.resolve("spark.gyre");

            engine.query(Shops.names(bench), SQL, result.toString());

            assertThat(killer.lostTasks).isNotEmpty();
            assertThat(Shops.answer(result, owner)).isNotEmpty().isEqualTo(bench.ask(SQL));
        }
    }
}
