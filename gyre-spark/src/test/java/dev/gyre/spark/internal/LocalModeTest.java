package dev.gyre.spark.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.ClientKey;
import dev.gyre.DealtKeys;
import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.ServerKey.Feature;
import dev.gyre.TestKeys;
import dev.gyre.spark.SparkEngine;
import dev.gyre.spi.Keys;
import dev.gyre.spi.Shares;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Parts;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.Cluster.Request;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.Workbench;
import dev.gyre.sql.query.prepared.PreparedQuery;
import dev.gyre.sql.query.result.ResultSummary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries under a local master that tries each task twice. All but one run on the simulated kernels. */
@Timeout(300)
class LocalModeTest {
    private static final ClientKey OWNER = TestKeys.simulated();
    private static final String SUMS = "SELECT COUNT(*), SUM(x), MIN(x), MAX(shop) FROM t WHERE city <> 'c2'";
    private static final String ROWS = "SELECT x * 2, city, shop FROM t WHERE x > 0 AND shop < 2";
    private static final AtomicInteger KEYS_LOADED = new AtomicInteger();

    private static final QueryOptions BY_BOOTSTRAPS = QueryOptions.defaults().withMethod(QueryMethod.BOOTSTRAP);

    private static SparkSession spark;

    @TempDir
    Path folder;

    private Workbench bench;
    private Path result;

    /** A simulated key has no file to broadcast, but here the executor is in the driver's JVM. */
    private record Simulated(List<Feature> features) implements SharedKey {
        @Override
        public ServerKey load() {
            KEYS_LOADED.incrementAndGet();
            return OWNER.serverKey(features.toArray(Feature[]::new));
        }
    }

    @BeforeAll
    static void start() {
        spark = Sessions.start(new SparkConf()
                .setMaster("local[2,2]")
                // A cluster's settings, under which a local master would never start a task.
                .set("spark.executor.resource.gpu.amount", "1")
                .set("spark.task.resource.gpu.amount", "0.5")
                .set("spark.hadoop.fs.odd.impl", SharedFileSystem.Odd.class.getName())
                .set("spark.hadoop.fs.shared.impl", SharedFileSystem.class.getName())
                .set("spark.hadoop.fs.AbstractFileSystem.shared.impl", SharedFileSystem.Context.class.getName()));
    }

    @AfterAll
    static void stop() {
        spark.stop();
    }

    @BeforeEach
    void encrypt() throws IOException {
        bench = Shops.fill(new Workbench(folder, OWNER).inPieces(4, Long.MAX_VALUE), 2);
        result = folder.resolve("spark.gyre");
    }

    @AfterEach
    void nothingIsLeftBehind() {
        SharedFileSystem.fails = () -> false;
        bench.close();
        assertThat(folder.toFile().list()).noneMatch(name -> name.startsWith("."));
    }

    private static Query.Outcome run(Request request, Progress progress, Feature... features) throws IOException {
        return new Driver(spark, OWNER.serverKey(features), () -> new Simulated(List.of(features)))
                .run(request, progress)
                .outcome();
    }

    private String ask(List<String> table, String sql) throws IOException {
        run(new Request(table, sql, result.toString(), QueryOptions.defaults()), Progress.NONE);
        return Shops.answer(result, OWNER);
    }

    @Test
    void runsEachFragmentOfAJoin() throws IOException {
        bench.table(
                "shops",
                "shop,staff,town\n0,2,Oslo\n1,5,Lima\n2,2,Oslo\n",
                CsvOptions.builder().narrow().clear("shop").build());
        String sql = "SELECT staff, town, SUM(x), (SELECT COUNT(*) FROM t) FROM t JOIN shops USING (shop)"
                + " WHERE town <> 'Bern' GROUP BY staff, town";
        String answer = bench.with(BY_BOOTSTRAPS).ask(sql);
        assertThat(answer).startsWith("2,Oslo,");
        QueryOptions options = QueryOptions.defaults().withTable("shops", List.of(folder.resolve("table-shops.gyre")));
        for (QueryOptions each : List.of(
                options,
                options.withRevealRows(true),
                options.withAnswerOnly(true).withMethod(QueryMethod.BOOTSTRAP))) {
            Query.Outcome outcome = run(new Request(Shops.names(bench), sql, result.toString(), each), Progress.NONE);
            assertThat(Shops.answer(result, OWNER)).isEqualTo(answer);
            assertThat(outcome.rowsSent() > 0).isEqualTo(each.revealRows());
        }
    }

    private record Dealt() implements SharedKey {
        static final DealtKeys KEYS = Shares.deal(2, 3, TestKeys.simulated());

        @Override
        public ServerKey load() {
            return KEYS.serverKey();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"BOOTSTRAP", "SCAN"})
    void aKeyInSharesGetsASignedResultOfTheAnswerAlone(QueryMethod method) throws IOException {
        CsvOptions agreed = CsvOptions.builder()
                .schema(Files.writeString(
                        folder.resolve("schema"), "k = enum('a', 'b') not null\nx = uint3 not null\n"))
                .build();
        List<String> table = new ArrayList<>();
        for (String rows : List.of("k,x\na,1\nb,7\n", "k,x\na,4\n")) {
            Path file = folder.resolve("pooled" + table.size() + ".gyre");
            Path csv = Files.writeString(folder.resolve("rows.csv"), rows);
            Tables.encrypt(csv, Dealt.KEYS.publicKey(), file, agreed, Progress.NONE);
            table.add(file.toString());
        }
        String sql = "SELECT k, AVG(x) FROM t GROUP BY k HAVING COUNT(*) > 1";
        QueryOptions options = QueryOptions.defaults().withMethod(method);
        Query.Outcome outcome = new Driver(spark, Dealt.KEYS.serverKey(), Dealt::new)
                .run(new Request(table, sql, result.toString(), options), Progress.NONE)
                .outcome();
        List<Path> parts = List.of(folder.resolve("one.gyre"), folder.resolve("two.gyre"));
        for (int i = 0; i < parts.size(); i++) {
            Parts.make(result, Dealt.KEYS.shares().get(i), parts.get(i), signed -> {
                assertThat(signed.sql()).isEqualTo(sql);
                assertThat(signed.inputs()).hasSize(2).endsWith("pooled1.gyre, of 1 row, in the table t");
            });
        }
        assertThat(Workbench.text(Parts.decrypt(result, parts).toList())).isEqualTo("a,2.500000");

        // One machine takes as many bootstraps, so it has finished as much under encryption.
        try (Engine engine = Engine.open(Dealt.KEYS.serverKey());
                Query query = Query.prepare(sql, table.stream().map(Path::of).toList(), options)) {
            assertThat(outcome.bootstraps())
                    .isEqualTo(query.explain(engine).cost().bootstraps());
        }
    }

    private Request onSharedDisk(String sql) {
        List<String> table =
                Shops.names(bench).stream().map(name -> "shared:" + name).toList();
        return new Request(table, sql, "shared:" + result, BY_BOOTSTRAPS);
    }

    private static int nextJob() {
        return spark.sparkContext().dagScheduler().numTotalJobs();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                SUMS,
                ROWS,
                "SELECT shop, city, AVG(x) FROM people GROUP BY shop, city",
                "SELECT x, shop FROM t LIMIT 14",
                "SELECT COUNT(*), SUM(x) FROM t WHERE shop > 7"
            })
    void givesOneMachinesAnswer(String sql) throws IOException {
        assertThat(ask(Shops.names(bench), sql)).isNotEmpty().isEqualTo(bench.ask(sql));
    }

    @Test
    void readsEachAppendWithItsOwnDictionaries() throws IOException {
        Path table = folder.resolve("appended.gyre");
        Path csv = folder.resolve("rows.csv");
        Tables.encrypt(Files.writeString(csv, "x,city\n1,Oslo\n"), OWNER, table);
        Tables.append(
                Files.writeString(csv, "x,city\n2,Lyon\n4,Oslo\n"), OWNER, table, CsvOptions.DEFAULTS, Progress.NONE);
        Path other = folder.resolve("other.gyre");
        Tables.encrypt(Files.writeString(csv, "x,city\n8,Oslo\n"), OWNER, other);
        assertThat(ask(List.of(table.toString(), other.toString()), "SELECT SUM(x) FROM t WHERE city = 'Oslo'"))
                .isEqualToIgnoringNewLines("13");
    }

    @Test
    void aScanIsSplitByRowGroupsAndItsTotalsNeedNoMerging() throws IOException {
        String sql = "SELECT city, SUM(x * shop) FROM t WHERE x < 50 GROUP BY city";
        QueryOptions scan = QueryOptions.defaults().withMethod(QueryMethod.SCAN);
        List<Long> tasks = new ArrayList<>();
        Query.Outcome outcome =
                run(new Request(Shops.names(bench), sql, result.toString(), scan), (_, total) -> tasks.add(total));
        assertThat(outcome.products()).isPositive();
        assertThat(outcome.bootstraps()).isZero();
        assertThat(tasks.getLast()).isBetween(2L, 6L);
        assertThat(Shops.answer(result, OWNER)).isEqualTo(bench.ask(sql));
    }

    @ParameterizedTest
    @ValueSource(strings = {SUMS, ROWS})
    void aPreparedQueryTakesItsConstantsToTheExecutors(String sql) throws IOException {
        PreparedQuery prepared =
                Query.hide(sql, bench.files(), OWNER, QueryOptions.defaults()).query();
        for (QueryOptions options : List.of(QueryOptions.defaults(), BY_BOOTSTRAPS)) {
            run(
                    new Request(
                            Shops.names(bench),
                            tables -> Query.of(tables, prepared, options),
                            result.toString(),
                            options),
                    Progress.NONE);
            assertThat(Shops.answer(result, OWNER)).isEqualTo(bench.ask(sql));
        }
    }

    @Test
    void sixPartialsMergeInTwoLevelsOnOneEngine() throws IOException {
        ExecutorEngines.release(new Simulated(List.of()));
        int jobs = nextJob();
        int keys = KEYS_LOADED.get();
        List<String> reports = new ArrayList<>();
        run(onSharedDisk(SUMS), (done, total) -> reports.add(done + "/" + total));
        assertThat(nextJob() - jobs).isEqualTo(3);
        assertThat(reports).endsWith("9/9");
        run(onSharedDisk(ROWS), Progress.NONE);
        assertThat(KEYS_LOADED.get() - keys).isOne();
        assertThat(Shops.answer(result, OWNER)).isEqualTo(bench.ask(ROWS));
    }

    @ParameterizedTest
    @ValueSource(strings = {SUMS, ROWS})
    void aTaskThatRunsTwiceCountsOnce(String sql) throws IOException {
        long bootstraps = run(onSharedDisk(sql), Progress.NONE).bootstraps();
        Files.delete(result);
        Set<Long> failed = ConcurrentHashMap.newKeySet();
        SharedFileSystem.fails = () -> {
            TaskContext task = TaskContext.get();
            return task != null && task.attemptNumber() == 0 && failed.add(task.taskAttemptId());
        };
        assertThat(run(onSharedDisk(sql), Progress.NONE).bootstraps())
                .isPositive()
                .isEqualTo(bootstraps);
        assertThat(failed).hasSizeGreaterThanOrEqualTo(4);
        assertThat(Shops.answer(result, OWNER)).isEqualTo(bench.ask(sql));
    }

    @Test
    void aResultThatCannotBeWrittenLeavesTheOldOne() throws IOException {
        ask(Shops.names(bench), SUMS);
        byte[] old = Files.readAllBytes(result);
        SharedFileSystem.fails = () -> TaskContext.get() == null;
        assertThatThrownBy(() -> run(onSharedDisk(ROWS), Progress.NONE)).hasMessage("the disk is failing");
        assertThat(result).hasBinaryContent(old);
    }

    @Test
    void aStoreWithUnevenTimesAndNoFileContextServesAndReplaces() throws IOException {
        Path sales = Files.createDirectory(folder.resolve("sales"));
        Files.copy(bench.files().get(0), sales.resolve("a.gyre"));
        Files.copy(bench.files().get(1), sales.resolve("b.gyre"));
        for (String sql : List.of(SUMS, ROWS)) {
            run(new Request(List.of("odd:" + sales), sql, "odd:" + result, QueryOptions.defaults()), Progress.NONE);
            assertThat(Shops.answer(result, OWNER)).isEqualTo(bench.ask(sql));
        }
    }

    @Test
    void anyUserWhoKnowsTheScratchFoldersNameCanUseItAndNoOtherCanFindIt() throws IOException {
        Set<String> modes = new HashSet<>();
        run(onSharedDisk(ROWS), (done, total) -> {
            try (Stream<Path> files = done == total ? Files.walk(folder) : Stream.empty()) {
                for (Path file : files.map(folder::relativize)
                        .filter(file -> file.toString().startsWith(".gyre-"))
                        .toList()) {
                    modes.add(file.getNameCount() + " "
                            + PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(file))));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        assertThat(modes).contains("1 rwx--x--x", "2 rwxrwxrwx", "3 rw-r--r--");
    }

    @Test
    void aFolderIsItsPartsInOrderWithoutHadoopsMarkers() throws IOException {
        Path sales = Files.createDirectory(folder.resolve("sales"));
        Files.copy(bench.files().get(1), sales.resolve("b.gyre"));
        Files.copy(bench.files().get(0), sales.resolve("a.gyre"));
        Files.createFile(sales.resolve("_SUCCESS"));
        assertThat(ask(List.of(sales + "/"), "SELECT x, city FROM sales"))
                .isEqualTo(bench.ask("SELECT x, city FROM t"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void resultsLeaveCompressedOrSquashedAsOnOneMachine(boolean squash) throws IOException {
        Feature feature = squash ? Feature.SQUASHING : Feature.COMPRESSION;
        for (String sql : List.of(SUMS, ROWS)) {
            QueryOptions options = BY_BOOTSTRAPS.withSquash(squash);
            run(new Request(Shops.names(bench), sql, result.toString(), options), Progress.NONE, feature);
            try (Engine engine = Engine.open(OWNER.serverKey(feature))) {
                Tables.query(bench.files(), sql, engine, bench.result(), options, Progress.NONE);
            }
            assertThat(Shops.answer(result, OWNER)).isEqualTo(Shops.answer(bench.result(), OWNER));
            assertThat(ResultSummary.of(result)).isEqualTo(ResultSummary.of(bench.result()));
        }
    }

    @Test
    void whatOneMachineRefusesIsRefusedInTheSameWordsBeforeAnyJob() throws IOException {
        Path first = bench.files().getFirst();
        Path cut = Files.write(folder.resolve("cut.gyre"), Arrays.copyOf(Files.readAllBytes(first), 300));
        Path other = folder.resolve("other.gyre");
        Tables.encrypt(Files.writeString(folder.resolve("other.csv"), "y\n1\n"), OWNER, other);
        int jobs = nextJob();
        refusedAlike(bench.files(), "SELECT y FROM t", result);
        refusedAlike(bench.files(), "SELECT FROM", result);
        refusedAlike(List.of(first, cut), SUMS, result);
        refusedAlike(List.of(first, other), SUMS, result);
        refusedAlike(List.of(first, Files.createSymbolicLink(folder.resolve("link.gyre"), first)), SUMS, result);
        refusedAlike(List.of(folder.resolve("other.csv")), SUMS, result);
        refusedAlike(bench.files(), SUMS, first);
        refusedAlike(bench.files(), SUMS, other);
        refusedAlike(bench.files(), SUMS, folder.resolve("nowhere/result.gyre"));
        refusedAlike(bench.files(), SUMS, folder);

        ServerKey foreign = Keys.simulated().serverKey();
        try (Engine engine = Engine.open(foreign);
                SparkEngine cluster = SparkEngine.open(spark, foreign)) {
            alike(
                    () -> Tables.query(bench.files(), SUMS, engine, result),
                    () -> cluster.query(Shops.names(bench), SUMS, result.toString()));
        }
        try (SparkEngine cluster = SparkEngine.open(spark, OWNER.serverKey())) {
            alike(
                    () -> Tables.query(
                            bench.files(),
                            SUMS,
                            bench.engine(),
                            result,
                            QueryOptions.defaults().withSquash(true),
                            Progress.NONE),
                    () -> cluster.querySquashed(Shops.names(bench), SUMS, result.toString()));
        }
        assertThat(nextJob()).isEqualTo(jobs);
        assertThat(result).doesNotExist();
    }

    @Test
    void damageThatOnlyATaskMeetsIsToldInTheSameWords() throws IOException {
        Path part = bench.files().getLast();
        byte[] bytes = Files.readAllBytes(part);
        String sql = "SELECT x, city FROM t";
        // The first byte whose loss the driver cannot see.
        for (int at = 0; ; at += 16) {
            byte[] damaged = bytes.clone();
            damaged[at] ^= 1;
            Files.write(part, damaged);
            if (catchThrowable(() -> bench.prepare(sql).close()) == null
                    && catchThrowable(() -> bench.ask(sql)) != null) {
                break;
            }
        }
        int jobs = nextJob();
        refusedAlike(bench.files(), sql, result);
        assertThat(nextJob()).isGreaterThan(jobs);
        assertThat(result).doesNotExist();
    }

    private void refusedAlike(List<Path> table, String sql, Path out) {
        Request request =
                new Request(table.stream().map(Path::toString).toList(), sql, out.toString(), QueryOptions.defaults());
        alike(() -> Tables.query(table, sql, bench.engine(), out), () -> run(request, Progress.NONE));
    }

    private static void alike(ThrowingCallable oneMachine, ThrowingCallable onSpark) {
        Throwable expected = catchThrowable(oneMachine);
        assertThat(expected).isInstanceOfAny(GyreException.class, IOException.class);
        assertThatThrownBy(onSpark).hasSameClassAs(expected).hasMessage(expected.getMessage());
    }

    @Test
    void pathsThatHoldNoTableAreRefused() throws IOException {
        Path empty = Files.createDirectory(folder.resolve("empty"));
        assertThatThrownBy(() -> ask(List.of(empty.toString()), SUMS)).hasMessageContaining("has no files");
        assertThatThrownBy(() -> ask(List.of(folder.toString()), SUMS)).hasMessageContaining("a folder inside");
        assertThatThrownBy(() -> ask(List.of(folder + "/none.gyre"), SUMS)).isInstanceOf(NoSuchFileException.class);
        assertThatThrownBy(() -> ask(List.of("a:b"), SUMS)).hasMessageContaining("not a path that Hadoop can use");
        assertThatThrownBy(() -> ask(List.of(), SUMS)).hasMessageContaining("at least one file");
    }

    @Test
    void aPartThatChangesUnderAQueryIsRefused() {
        Path part = bench.files().getLast();
        Driver driver = new Driver(spark, OWNER.serverKey(), () -> {
            Files.write(part, new byte[1], StandardOpenOption.APPEND);
            return new Simulated(List.of());
        });
        assertThatThrownBy(() -> driver.run(onSharedDisk(SUMS), Progress.NONE))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining(part + " has changed");
    }

    @Test
    void anInterruptCancelsTheQuery() {
        assertThatThrownBy(() ->
                        run(onSharedDisk(SUMS), (_, _) -> Thread.currentThread().interrupt()))
                .isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(result).doesNotExist();
    }

    @Test
    void aTaskComputesOnTheGpusThatItWasAssigned() {
        assertThat(ExecutorEngines.devices(Map.of())).isEqualTo("cpu");
        assertThat(ExecutorEngines.devices(gpus("3", "1"))).isEqualTo("cuda:1,cuda:3");
        assertThatThrownBy(() -> ExecutorEngines.devices(gpus("GPU-5f"))).hasMessageContaining("discovery script");
    }

    private static Map<String, ResourceInformation> gpus(String... addresses) {
        return Map.of("gpu", new ResourceInformation("gpu", addresses));
    }

    @Test
    void aLocalMasterStaysOnLoopbackWithNoWebPages() {
        assertThat(spark.sparkContext().uiWebUrl().isEmpty()).isTrue();
        assertThat(spark.sparkContext().getConf().get("spark.driver.bindAddress"))
                .isEqualTo("127.0.0.1");
    }

    @Test
    void aRealKeyIsBroadcastOnceForAllQueries() throws IOException {
        ClientKey owner = TestKeys.real();
        ServerKey serverKey = owner.serverKey(Feature.COMPRESSION);
        Path parts = Files.createDirectory(folder.resolve("loans"));
        Tables.encrypt(Files.writeString(folder.resolve("a.csv"), "age\n41\n39\n"), owner, parts.resolve("a.gyre"));
        Tables.encrypt(Files.writeString(folder.resolve("b.csv"), "age\n40\n63\n"), owner, parts.resolve("b.gyre"));
        String loans = parts.toString();
        String out = result.toString();

        try (SparkEngine engine = SparkEngine.open(spark, serverKey)) {
            engine.query(List.of(loans), "SELECT COUNT(*) FROM loans WHERE age >= 40", out);
        }
        assertThat(Shops.answer(result, owner)).isEqualTo("3");
        assertThat(Files.size(result))
                .as("less than one block that is not packed")
                .isLessThan(16_384);

        BroadcastKey key = new BroadcastKey(spark, serverKey);
        SharedKey first = key.share();
        assertThat(key.share()).isEqualTo(first);
        key.close();
        assertThatThrownBy(first::load).hasMessageContaining("destroyed");
        assertThatThrownBy(key::share).hasMessageContaining("closed");
    }
}
