package dev.gyre.sql.query.prepared;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.spi.Keys;
import dev.gyre.spi.Scans;
import dev.gyre.spi.scan.ScanColumn;
import dev.gyre.sql.Cell;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.method.JoinedTables;
import dev.gyre.sql.query.method.Offer;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.Concealer;
import dev.gyre.sql.query.plan.Fragment;
import dev.gyre.sql.query.plan.HiddenValue;
import dev.gyre.sql.query.plan.JoinedColumn;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.QueryPlanner;
import dev.gyre.sql.query.plan.RowTravel;
import dev.gyre.sql.query.plan.StatementPlan;
import dev.gyre.sql.query.result.SealedPlan;
import dev.gyre.sql.query.run.MethodChoice;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The key holder's side: plans a statement, encrypts its constants and seals the rest. It reads no table's rows. */
public record Preparation(PreparedQuery query, List<AnswerColumn> answer) {
    /**
     * Prepares a statement.
     *
     * @param tables each open table, by all that {@code FROM} may call it, in the order in which names are looked up */
    public static Preparation of(
            String sql,
            List<Cell> parameters,
            SequencedMap<List<String>, Table> tables,
            ClientKey key,
            QueryOptions options)
            throws IOException {
        List<Table> open = List.copyOf(tables.values());
        List<PreparedQuery.Target> targets = new ArrayList<>();
        List<Catalog> catalogs = new ArrayList<>();
        for (Map.Entry<List<String>, Table> entry : tables.entrySet()) {
            Catalog now = Catalog.of(entry.getValue().files());
            TableBinding binding = TableBinding.of(entry.getKey(), entry.getValue());
            targets.add(new PreparedQuery.Target(binding, now.schema()));
            catalogs.add(new Catalog(
                    entry.getKey(),
                    now.schema(),
                    binding.mostRows(),
                    now.stripes(),
                    now.dictionarySizes(),
                    now.underPublicKey(),
                    now.evenPlanes(),
                    Map.of(),
                    options.maxRows()));
        }
        StatementPlan statement = QueryPlanner.planSealed(sql, parameters, catalogs, RowTravel.of(options));

        if (options.maxRows() > 0 && statement.fragments().size() > 1) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED, "a small lookup reads one table once, with no join or subquery");
        }

        List<QueryPlan> plans = new ArrayList<>();
        List<PreparedQuery.Piece> pieces = new ArrayList<>();
        List<Integer> read = new ArrayList<>();
        IntUnaryOperator place = table -> {
            if (!read.contains(table)) {
                read.add(table);
            }
            return read.indexOf(table);
        };
        for (Fragment fragment : statement.fragments()) {
            Table table = open.get(fragment.table());
            plans.add(plan(fragment, statement.fragments().size(), table, options));
            Concealer.Concealed concealed = Concealer.conceal(plans.getLast(), place);
            int maxRows = options.maxRows() > 0 ? room(plans.getLast(), options.maxRows()) : 0;
            HiddenConstants constants = new HiddenConstants(
                    encrypt(
                            concealed.values(),
                            column -> dictionaries(plans.getLast().table(), column, table, open),
                            key),
                    maxRows);
            if (maxRows > 0) {
                MethodChoice.requireLookup(concealed.plan(), context(table, 1, constants), table);
            }
            pieces.add(new PreparedQuery.Piece(place.applyAsInt(fragment.table()), concealed.plan(), constants));
        }
        for (int table : read) {
            for (TableFile file : open.get(table).files()) {
                file.ownedBy(key);
            }
        }
        boolean reveals = options.revealRows()
                && read.stream().anyMatch(table -> catalogs.get(table).underPublicKey());
        SealedPlan sealed = SealedPlan.seal(
                statement.client(plans),
                options.maxRows(),
                read.stream().map(table -> catalogs.get(table).schema()).toList(),
                key);
        return new Preparation(
                new PreparedQuery(
                        "the prepared query",
                        Keys.id(key),
                        read.stream().map(targets::get).toList(),
                        reveals,
                        pieces,
                        sealed),
                statement.answer());
    }

    /** The server cannot plan again, so a plan has more groups than bootstraps can make only if a scan computes all of it. The same goes for aggregates that stand in for the rows of a join. */
    private static QueryPlan plan(Fragment fragment, int fragments, Table table, QueryOptions options) {
        Supplier<QueryPlan> columns = fragment.columns();
        QueryPlan wide = fragment.planner()
                .apply(
                        columns == null
                                ? MethodChoice.SCAN_GROUPS
                                : Math.clamp(table.rows() / 2, 1, MethodChoice.SCAN_GROUPS));
        boolean scans = (columns == null ? wide.secretGroups() > QueryPlan.MAX_SECRET_GROUPS : wide.aggregates())
                && options.method() != QueryMethod.BOOTSTRAP
                && table.files().stream().allMatch(TableFile::hasPlanes)
                && MethodChoice.scan(
                                Concealer.conceal(wide, place -> place).plan(),
                                context(table, fragments, HiddenConstants.NONE))
                        instanceof Offer.Served served
                && served.rest().isEmpty();
        return scans
                ? wide
                : columns != null ? columns.get() : fragment.planner().apply(QueryPlan.MAX_SECRET_GROUPS);
    }

    private static QueryContext context(Table table, int fragments, HiddenConstants constants) {
        return new QueryContext(
                table.schema(),
                table.rows(),
                fragments,
                Catalog.of(table.files()).underPublicKey(),
                Delivery.COMPRESSED,
                constants);
    }

    /** The room that the server is to make: none if it can tell for itself which rows pass. */
    private static int room(QueryPlan plan, int maxRows) {
        if (plan.aggregates() || plan.client().groups()) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED,
                    "a limit on the rows that pass is for a query that gives rows, and this one aggregates them");
        }
        // The first computation drops the blanked rows. A later one with a condition drops rows that took up room.
        if (plan.client().root().inOrder().stream()
                .flatMap(step ->
                        step instanceof ClientOperator.Compute compute ? Stream.of(compute.formula()) : Stream.of())
                .skip(1)
                .anyMatch(formula ->
                        formula.steps().get(formula.outputs().getFirst()).op() != Op.CONSTANT)) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED,
                    "a small lookup needs the server to compute all of WHERE, but "
                            + Objects.requireNonNullElse(plan.obstacle(), "it is in a subquery"));
        }
        return plan.secretFilter().secret() ? maxRows : 0;
    }

    /** A text column of some files, each with a dictionary of its own. */
    private record Text(List<TableFile> files, int column) {}

    private static Text dictionaries(Catalog columns, int id, Table table, List<Table> open) {
        JoinedColumn joined = columns.joined().get(id);
        if (joined == null) {
            return new Text(table.files(), id);
        }
        int place = joined.source().table();
        return new Text(
                List.of(new JoinedTables(Map.of(place, open.get(place))).dictionaryOf(joined)), joined.column());
    }

    private static List<List<HiddenConstants.Encrypted>> encrypt(
            List<HiddenValue> values, IntFunction<Text> texts, ClientKey key) throws IOException {
        long bits = values.stream()
                .mapToLong(value -> (long) value.bits()
                        * (value.column() < 0
                                ? 1
                                : texts.apply(value.column()).files().size()))
                .sum();
        if (bits > HiddenConstants.MAX_BITS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "the hidden constants take " + bits + " bits, and the limit is " + HiddenConstants.MAX_BITS
                            + "; use fewer, or a table of fewer files or narrower columns");
        }
        Map<Integer, List<List<String>>> words = new HashMap<>(Map.of(-1, List.of(List.of())));
        List<List<HiddenConstants.Encrypted>> constants = new ArrayList<>();
        for (HiddenValue value : values) {
            if (!words.containsKey(value.column())) {
                List<List<String>> ofFiles = new ArrayList<>();
                Text text = texts.apply(value.column());
                for (TableFile file : text.files()) {
                    ofFiles.add(file.ownedBy(key)
                            .dictionary(text.column())
                            .open(key)
                            .words());
                }
                words.put(value.column(), ofFiles);
            }
            constants.add(Objects.requireNonNull(words.get(value.column())).stream()
                    .map(some -> encrypt(value, value.value().apply(some), key))
                    .toList());
        }
        return constants;
    }

    private static HiddenConstants.Encrypted encrypt(HiddenValue hidden, BigInteger value, ClientKey key) {
        Range range = hidden.range();
        Ciphertext blocks = range != null
                ? key.encrypt(Partial.type(range), value)
                : key.encrypt(
                        IntType.BOOLEAN,
                        IntStream.range(0, hidden.bits())
                                .mapToObj(bit -> Values.of(value.testBit(bit)))
                                .toList());
        return new HiddenConstants.Encrypted(
                blocks,
                Scans.hide(key, range == null ? value : ScanColumn.withParity(value, range.bits()), hidden.bits()));
    }
}
