package dev.gyre.sql.query.prepared;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.KeyId;
import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.PartnerReader;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.Relation;
import dev.gyre.sql.query.result.SealedPlan;
import dev.gyre.sql.query.run.PlanFile;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.SchemaCodec;
import dev.gyre.sql.table.Table;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * All that the server gets of a query that the key holder has prepared. It holds no SQL.
 *
 * <p>Stored as one section: the tables, each with its schema; whether it reveals rows; the fragments, each as its
 * table's place, its plan and its constants; and the sealed plan.
 *
 * @param name for messages
 * @param revealsRows whether the key holder is to finish it on the rows of a table under a public key
 */
public record PreparedQuery(
        String name, KeyId key, List<Target> tables, boolean revealsRows, List<Piece> fragments, SealedPlan sealed) {
    private static final int MAX_TABLES = 256, MAX_FRAGMENTS = 1_024;

    /** One of the tables that it reads. */
    public record Target(TableBinding binding, Schema schema) {}

    /** One fragment: what the server computes on the table at this place. */
    public record Piece(int table, QueryPlan plan, HiddenConstants constants) {}

    public void write(OutputStream stream) throws IOException {
        ContainerWriter.write(stream, FileKind.PREPARED, key, out -> {
            ClientPlanCodec.writeList(tables, out, table -> {
                table.binding().write(out);
                SchemaCodec.write(table.schema(), out);
            });
            out.writeBoolean(revealsRows);
            ClientPlanCodec.writeList(fragments, out, fragment -> {
                out.writeInt(fragment.table());
                PlanFile.writePlan(fragment.plan(), out);
                fragment.constants().write(out);
            });
            sealed.write(out);
        });
    }

    public static PreparedQuery read(Path file) throws IOException {
        try (ContainerReader container = ContainerReader.open(file, FileKind.PREPARED)) {
            return read(container);
        }
    }

    /** Reads one from anyone. The name is for messages. */
    public static PreparedQuery read(String name, InputStream in) throws IOException {
        return read(ContainerReader.of(name, in, FileKind.PREPARED));
    }

    private static PreparedQuery read(ContainerReader container) throws IOException {
        return container.readWhole(in -> {
            List<Target> tables = ClientPlanCodec.readList(
                    "the tables", MAX_TABLES, in, _ -> new Target(TableBinding.read(in), SchemaCodec.read(in)));
            boolean reveals = in.readBoolean("whether it reveals rows");
            List<Piece> fragments = ClientPlanCodec.readList("the fragments", MAX_FRAGMENTS, in, _ -> {
                int table = in.readInt("a fragment's table", 0, tables.size() - 1);
                QueryPlan plan = PlanFile.readPlan(in, tables.get(table).schema());
                if (plan.joins().stream().anyMatch(join -> join.source().table() >= tables.size())) {
                    throw in.damaged("it joins a table that it does not name");
                }
                HiddenConstants constants = HiddenConstants.read(in);
                return new Piece(table, new PlanCheck(plan, constants, in::damaged).checked(), constants);
            });
            return new PreparedQuery(
                    container.name(), container.header().key(), tables, reveals, fragments, SealedPlan.read(in));
        });
    }

    /**
     * A fragment's plan for the tables as they now are, if those are the ones that it was prepared for. It reads the keys of its joins.
     *
     * @param places where each of its own {@link #tables} is among the open ones
     */
    public QueryPlan planOn(
            Piece fragment, List<Table> open, List<Integer> places, PartnerReader reader, boolean mayReveal)
            throws IOException {
        Table table = open.get(places.get(fragment.table()));
        Catalog now = current(fragment.table(), fragment.plan().table(), table);
        if (!fragment.constants().serves(table.files().size())) {
            throw notForItsTable();
        }
        if (revealsRows && !mayReveal) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED,
                    name + " has the key holder finish on rows that are other people's",
                    Remedy.of("allow that", Remedy.Setting.REVEAL, "rows"));
        }
        List<ClearJoin> joins = new ArrayList<>();
        for (ClearJoin join : fragment.plan().joins()) {
            int place = places.get(join.source().table());
            ClearJoin.Source source = join.source()
                    .on(place, current(join.source().table(), join.source().catalog(), open.get(place)));
            ClearJoin.Partners partners = reader.read(source, ClearJoin.MAX_REPEATS / ClearJoin.repeats(joins));
            if (partners == null) {
                throw new GyreException(
                        ErrorCode.LIMIT_EXCEEDED, name + " joins " + source.name() + PartnerReader.TOO_LARGE);
            }
            joins.add(new ClearJoin(source, join.keys(), join.ids(), partners));
        }
        return new QueryPlan(
                (Relation.Computation) on(
                        now,
                        now.rows() * ClearJoin.repeats(joins),
                        joins.iterator(),
                        fragment.plan().server()),
                fragment.plan().client(),
                null);
    }

    /** The open table's catalog, if it is the table that a plan was made for. */
    private Catalog current(int target, Catalog planned, Table table) throws IOException {
        Catalog now = Catalog.of(table.files());
        key.require(table.keyId(), name, table.files().getFirst().name());
        tables.get(target).binding().require(table, name);
        if (!declarations(planned.schema()).equals(declarations(now.schema()))
                || !planned.dictionarySizes().equals(now.dictionarySizes())) {
            throw notForItsTable();
        }
        return now;
    }

    private GyreException notForItsTable() {
        return new GyreException(
                ErrorCode.DAMAGED_FILE, name + " is damaged: its plan is not for the table that it names");
    }

    private static List<String> declarations(Schema schema) {
        return schema.columns().stream().map(Column::declaration).toList();
    }

    /** Sums become just as wide as the table's rows need. */
    private static Relation on(Catalog table, long rows, Iterator<ClearJoin> joins, Relation node) {
        List<Relation> sources = node.sources().stream()
                .map(source -> on(table, rows, joins, source))
                .toList();
        return switch (node) {
            case Relation.TableScan scan -> new Relation.TableScan(table, scan.firstId());
            case Relation.Join _ -> new Relation.Join(sources.getFirst(), joins.next());
            case Relation.Aggregate groups ->
                new Relation.Aggregate(
                        sources.getFirst(),
                        groups.firstId(),
                        groups.columns().stream()
                                .map(column -> column instanceof QueryPlan.Measure sum && sum.reducer() == Reducer.SUM
                                        ? new QueryPlan.Measure(
                                                Reducer.SUM,
                                                sum.value(),
                                                sum.secret(),
                                                sum.value().range().sumOf(rows))
                                        : column)
                                .toList());
            default -> node.withSources(sources);
        };
    }

    /** All that the server can read of it but for sizes, a line at a time. A {@code ?} stands for a hidden constant. */
    public List<String> disclosure() {
        List<String> lines = new ArrayList<>();
        for (Piece fragment : fragments) {
            lines.addAll(PlanText.of(
                    tables.get(fragment.table()).binding().names().getFirst(), fragment.plan(), fragment.constants()));
        }
        return lines;
    }
}
