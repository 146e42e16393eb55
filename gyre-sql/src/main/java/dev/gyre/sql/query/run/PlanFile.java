package dev.gyre.sql.query.run;

import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.query.client.RowStream;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.method.Offer;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.Relation;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.SchemaCodec;
import dev.gyre.sql.table.TableFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of one fragment's physical plan, which is how it reaches other machines. It holds the choice of method, the
 * expressions, the relational tree, and the key holder's plan. It holds no SQL and no program: the reader compiles the
 * methods again, for the schema of the table that it is given.
 */
public final class PlanFile {
    private static final int MAX_ITEMS = 1 << 22;
    private static final int MAX_RELATIONS = 128;

    private static final int TABLE = 0;
    private static final int FILTER = 1;
    private static final int LIMIT = 2;
    private static final int PROJECT = 3;
    private static final int JOIN = 4;
    private static final int AGGREGATE = 5;

    private static final int VALUE = 0;
    private static final int MEASURE = 1;
    private static final int CLEAR_KEY = 2;
    private static final int SECRET_KEY = 3;

    private PlanFile() {}

    /** The plan for the table that has this file. */
    public static byte[] write(PhysicalPlan physical, TableFile file) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ContainerWriter.write(bytes, FileKind.PLAN, file.keyId(), out -> {
            out.writeBoolean(physical.scans());
            out.writeString(physical.context().delivery().form().name());
            out.writeBoolean(physical.context().delivery().washes());
            out.writeBoolean(physical.context().publicKey());
            out.writeInt(physical.context().scans());
            List<Integer> publicTables = physical.asked().joins().stream()
                    .filter(join -> join.source().catalog().underPublicKey())
                    .map(join -> join.source().table())
                    .toList();
            ClientPlanCodec.writeList(publicTables, out, out::writeInt);
            new Encoder(out).write(physical.asked());
            physical.context().constants().write(out);
        });
        return bytes.toByteArray();
    }

    /** Reads a plan for the table that has this file. */
    public static PhysicalPlan read(byte[] stored, TableFile file) throws IOException {
        ContainerReader container =
                ContainerReader.of("the query's plan", new ByteArrayInputStream(stored), FileKind.PLAN);
        container.header().key().require(file.keyId(), container.name(), file.name());
        return container.readWhole(in -> {
            boolean scans = in.readBoolean("the method");
            Delivery delivery = new Delivery(
                    ClientPlanCodec.readName("the delivery", Delivery.Form.values(), in),
                    in.readBoolean("whether the result is washed"));
            boolean publicKey = in.readBoolean("the table's key");
            int fragments = in.readInt("the statement's fragments", 1, MAX_ITEMS);
            List<Integer> publicTables = ClientPlanCodec.readList(
                    "the joined tables under a public key",
                    MAX_ITEMS,
                    in,
                    _ -> in.readInt("a joined table", 0, MAX_ITEMS));
            QueryPlan plan = new Decoder(in, file.schema(), publicTables).read();
            long rows = plan.table().rows() / ClearJoin.repeats(plan.joins());
            QueryContext context =
                    new QueryContext(file.schema(), rows, fragments, publicKey, delivery, HiddenConstants.read(in));
            if (!scans) {
                return PhysicalPlan.byBootstraps(plan, context);
            }
            if (MethodChoice.scan(plan, context) instanceof Offer.Served served) {
                return PhysicalPlan.byScan(plan, served, context);
            }
            throw in.damaged("it names a scan, and no scan can run it");
        });
    }

    /** The expressions, the tree and the key holder's plan alone. */
    public static void writePlan(QueryPlan plan, SectionWriter out) throws IOException {
        new Encoder(out).write(plan);
    }

    /** Reads those. Their indexes are checked, and what they say of each other is not. */
    public static QueryPlan readPlan(SectionReader in, Schema schema) throws IOException {
        return new Decoder(in, schema, List.of()).read();
    }

    private static final class Encoder {
        private final SectionWriter out;
        private final Map<Expr, Integer> places = new HashMap<>();

        Encoder(SectionWriter out) {
            this.out = out;
        }

        void write(QueryPlan plan) throws IOException {
            List<Expr> roots = new ArrayList<>(plan.expressions());
            plan.joins().forEach(join -> roots.addAll(join.keys()));
            ClientPlanCodec.writeList(Expr.inOrder(roots), out, this::define);
            write(plan.server());
            ClientPlanCodec.writePart(plan.client(), out);
        }

        private void define(Expr node) throws IOException {
            out.writeString(node.op().name());
            ClientPlanCodec.writeList(node.operands(), out, this::refer);
            ClientPlanCodec.writeValue(
                    node.payload() instanceof Integer index ? BigInteger.valueOf(index) : node.payload(), out);
            write(node.range());
            out.writeBoolean(node.nullable());
            out.writeBoolean(node.text());
            out.writeBoolean(node.secret());
            places.put(node, places.size());
        }

        private void refer(Expr node) throws IOException {
            out.writeInt(Objects.requireNonNull(places.get(node)));
        }

        /** A node's kind, then its sources, then the rest. */
        private void write(Relation node) throws IOException {
            out.writeInt(
                    switch (node) {
                        case Relation.TableScan _ -> TABLE;
                        case Relation.Filter _ -> FILTER;
                        case Relation.Limit _ -> LIMIT;
                        case Relation.Join _ -> JOIN;
                        case Relation.Project _ -> PROJECT;
                        case Relation.Aggregate _ -> AGGREGATE;
                    });
            for (Relation source : node.sources()) {
                write(source);
            }
            switch (node) {
                case Relation.TableScan(Catalog table, int firstId) -> {
                    writeSizes(table);
                    out.writeInt(firstId);
                }
                case Relation.Filter filter -> refer(filter.condition());
                case Relation.Limit limit -> out.writeLong(limit.rows());
                case Relation.Join(Relation _, ClearJoin join) -> write(join);
                case Relation.Computation computation -> {
                    out.writeInt(computation.firstId());
                    ClientPlanCodec.writeList(computation.columns(), out, this::write);
                }
            }
        }

        private void writeSizes(Catalog table) throws IOException {
            out.writeLong(table.rows());
            ClientPlanCodec.writeList(table.dictionarySizes(), out, out::writeInt);
        }

        private void write(ClearJoin join) throws IOException {
            ClearJoin.Source source = join.source();
            out.writeString(source.name());
            out.writeInt(source.table());
            SchemaCodec.write(source.catalog().schema(), out);
            writeSizes(source.catalog());
            ClientPlanCodec.writeList(join.keys(), out, this::refer);
            ClientPlanCodec.writeFormula(source.search(), out);
            ClientPlanCodec.writeList(source.columns(), out, out::writeInt);
            out.writeBoolean(source.firstOnly());
            out.writeInt(join.ids().size() / source.width());
            out.writeInt(join.partners().rows().size());
            for (var partners : join.partners().rows().entrySet()) {
                out.writeInt(partners.getValue().size() / source.width());
                for (Object value : RowStream.join(partners.getKey(), partners.getValue())) {
                    ClientPlanCodec.writeValue(value, out);
                }
            }
        }

        private void write(QueryPlan.Column column) throws IOException {
            refer(column.value());
            switch (column) {
                case QueryPlan.Value _ -> out.writeInt(VALUE);
                case QueryPlan.Measure measure -> {
                    out.writeInt(MEASURE);
                    out.writeString(measure.reducer().name());
                }
                case QueryPlan.ClearKey _ -> out.writeInt(CLEAR_KEY);
                case QueryPlan.SecretKey key -> {
                    out.writeInt(SECRET_KEY);
                    out.writeInt(key.candidates().size());
                    for (BigInteger candidate : key.candidates()) {
                        ClientPlanCodec.writeValue(candidate, out);
                    }
                }
            }
            if (column instanceof QueryPlan.Output output) {
                out.writeBoolean(output.secret());
                write(output.range());
            }
        }

        private void write(Range range) throws IOException {
            ClientPlanCodec.writeValue(range.min(), out);
            ClientPlanCodec.writeValue(range.max(), out);
        }
    }

    private static final class Decoder {
        private final SectionReader in;
        private final Schema schema;
        private final List<Integer> publicTables;
        private final Exprs exprs = new Exprs();
        private final List<Expr> nodes = new ArrayList<>();

        private int relations;

        /** @param publicTables the joined tables that are under a public key, by their places in the statement */
        Decoder(SectionReader in, Schema schema, List<Integer> publicTables) {
            this.publicTables = publicTables;
            this.in = in;
            this.schema = schema;
        }

        QueryPlan read() throws IOException {
            for (int left = count("the expressions"); left > 0; left--) {
                Op op = ClientPlanCodec.readName("an operation", Op.values(), in);
                List<Expr> operands = ClientPlanCodec.readList("the operands", op.arity(), in, _ -> expr());
                Object value = ClientPlanCodec.readValue(in);
                if (op != Op.CONSTANT
                        && value != null
                        && !(value instanceof BigInteger index && index.bitLength() < Integer.SIZE)) {
                    throw in.damaged("an expression has an impossible index");
                }
                Object payload = op == Op.CONSTANT || value == null
                        ? value
                        : (Object) Values.number(value).intValueExact();
                nodes.add(exprs.restore(op, operands, payload, new Expr.Traits(range(), flag(), flag(), flag())));
            }
            if (relation() instanceof Relation.Computation server) {
                return new QueryPlan(server, ClientPlanCodec.readPart(in), null);
            }
            throw in.damaged("its tree computes nothing");
        }

        private Relation relation() throws IOException {
            if (++relations > MAX_RELATIONS) {
                throw in.damaged("its tree is too deep");
            }
            return switch (in.readInt("a node's kind", TABLE, AGGREGATE)) {
                case TABLE -> new Relation.TableScan(catalog(schema, false), count("a column's id"));
                case FILTER -> new Relation.Filter(relation(), expr());
                case LIMIT -> new Relation.Limit(relation(), in.readLong("a limit", 0, Long.MAX_VALUE));
                case JOIN -> join(relation());
                case PROJECT -> new Relation.Project(relation(), count("a column's id"), columns());
                default -> new Relation.Aggregate(relation(), count("a column's id"), columns());
            };
        }

        private Catalog catalog(Schema of, boolean underPublicKey) throws IOException {
            return new Catalog(
                    List.of(),
                    of,
                    in.readLong("the table's rows", 0, Long.MAX_VALUE / (2 * ClearJoin.MAX_REPEATS)),
                    ClientPlanCodec.readList("the dictionaries", of.size(), in, _ -> count("a dictionary's size")),
                    underPublicKey);
        }

        private Relation join(Relation rows) throws IOException {
            String name = in.readString("a joined table's name", ClientPlanCodec.MAX_TEXT_BYTES);
            int table = count("a joined table"), first = rows.columnIds().size();
            Catalog other = catalog(SchemaCodec.read(in), publicTables.contains(table));
            int stored = other.schema().storedSize();
            List<Expr> keys = ClientPlanCodec.readList("a join's keys", Limits.COLUMNS, in, _ -> expr());
            Formula search = ClientPlanCodec.readFormula(stored, 1 + keys.size(), in);
            if (Expr.inOrder(keys).stream()
                            .anyMatch(node -> node.secret()
                                    || (node.op() == Op.INPUT && !(node.payload() instanceof Integer id && id < first)))
                    || search.steps().stream()
                            .anyMatch(step -> step.op() == Op.INPUT
                                    && !other.column(step.operands().getFirst()).clear())) {
                throw in.damaged("a join's keys are not clear columns of its rows");
            }
            ClearJoin.Source source = new ClearJoin.Source(
                    name,
                    table,
                    other,
                    search,
                    ClientPlanCodec.readList(
                            "a join's columns", stored, in, _ -> in.readInt("a joined column", 0, stored - 1)),
                    in.readBoolean("a join's kind"));
            int added = source.width() * in.readInt("a join's partners in a row", 1, ClearJoin.MAX_REPEATS);
            Map<List<@Nullable Object>, List<@Nullable Object>> partners = new HashMap<>();
            for (int left = count("a join's keys"); left > 0; left--) {
                int values = keys.size() + source.width() * in.readInt("a key's partners", 1, ClearJoin.MAX_REPEATS);
                List<@Nullable Object> row = new ArrayList<>();
                while (row.size() < values) {
                    row.add(ClientPlanCodec.readValue(in));
                }
                partners.put(row.subList(0, keys.size()), row.subList(keys.size(), values));
            }
            return new Relation.Join(
                    rows,
                    new ClearJoin(
                            source,
                            keys,
                            IntStream.range(first, first + added).boxed().toList(),
                            ClearJoin.Partners.of(partners, source.width())));
        }

        private List<QueryPlan.Column> columns() throws IOException {
            return ClientPlanCodec.readList("the columns", MAX_ITEMS, in, _ -> column(expr()));
        }

        private QueryPlan.Column column(Expr value) throws IOException {
            return switch (in.readInt("a column's kind", VALUE, SECRET_KEY)) {
                case VALUE -> new QueryPlan.Value(value, flag(), range());
                case MEASURE ->
                    new QueryPlan.Measure(
                            ClientPlanCodec.readName("an aggregate", Reducer.values(), in), value, flag(), range());
                case CLEAR_KEY -> new QueryPlan.ClearKey(value);
                default -> {
                    List<@Nullable BigInteger> candidates = new ArrayList<>();
                    for (int left = count("a key's values"); left > 0; left--) {
                        Object candidate = ClientPlanCodec.readValue(in);
                        candidates.add(candidate == null ? null : Values.number(candidate));
                    }
                    yield new QueryPlan.SecretKey(value, candidates);
                }
            };
        }

        private Expr expr() throws IOException {
            return nodes.get(in.readInt("an expression's place", 0, nodes.size() - 1));
        }

        private Range range() throws IOException {
            return new Range(
                    Values.number(ClientPlanCodec.readValue(in)), Values.number(ClientPlanCodec.readValue(in)));
        }

        private boolean flag() throws IOException {
            return in.readBoolean("a value's trait");
        }

        private int count(String field) throws IOException {
            return in.readInt(field, 0, MAX_ITEMS);
        }
    }
}
