package dev.gyre.bench;

import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableSource;
import dev.gyre.sql.table.Width;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.TextPool;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * One part of TPC-H's lineitem table: the columns that Q1 and Q6 read, with the narrowest types that hold them.
 *
 * @param part counted from 0
 */
record LineItems(int scale, int part, int parts, long rows) implements TableSource {
    /** The first {@link #Q6_COLUMNS} are all that Q6 reads. */
    static final Schema SCHEMA = new Schema(List.of(
            column("l_quantity", new ColumnType.Int(new Width(6, false))),
            column("l_extendedprice", new ColumnType.Decimal(new Width(24, false), 2)),
            column("l_discount", new ColumnType.Decimal(new Width(4, false), 2)),
            column("l_shipdate", new ColumnType.Date(new Width(14, false))),
            column("l_tax", new ColumnType.Decimal(new Width(4, false), 2)),
            column("l_returnflag", ColumnType.Text.holding(3)),
            column("l_linestatus", ColumnType.Text.holding(2))));

    static final int Q6_COLUMNS = 4;

    /** A little under what each unit of the scale factor gives. */
    private static final long SCALE_ROWS = 5_900_000;

    private static final long PART_ROWS = 100_000;

    /** Only comments come from it, and the standard one takes seconds to make. */
    private static final TextPool TEXT = new TextPool(1 << 12, Distributions.getDefaultDistributions());

    /** So many rows in all, in at most so many parts. */
    static List<LineItems> inParts(long rows, int most) {
        int scale = Math.toIntExact(Math.ceilDiv(rows, SCALE_ROWS)), parts = Math.clamp(rows / PART_ROWS, 1, most);
        return IntStream.range(0, parts)
                .mapToObj(part -> new LineItems(scale, part, parts, (rows + part) / parts))
                .toList();
    }

    private static Column column(String name, ColumnType type) {
        return new Column(name, type, false, false);
    }

    /** Q6 passes one row in fifty, so the rows start at the first that it does: even a few then have an answer. */
    Stream<LineItem> items() {
        var generator =
                new LineItemGenerator(scale, part + 1, parts, Distributions.getDefaultDistributions(), () -> TEXT);
        return StreamSupport.stream(generator.spliterator(), false)
                .dropWhile(item -> LocalDate.ofEpochDay(item.shipDate()).getYear() != 1994
                        || Math.abs(item.discountPercent() - 6) > 1
                        || item.quantity() >= 24)
                .limit(rows);
    }

    static List<Cell> cells(LineItem item) {
        return List.of(
                new Cell.Int(item.quantity()),
                new Cell.Decimal(BigDecimal.valueOf(item.extendedPriceInCents(), 2)),
                new Cell.Decimal(BigDecimal.valueOf(item.discountPercent(), 2)),
                new Cell.Date(LocalDate.ofEpochDay(item.shipDate())),
                new Cell.Decimal(BigDecimal.valueOf(item.taxPercent(), 2)),
                new Cell.Text(item.returnFlag()),
                new Cell.Text(item.status()));
    }

    @Override
    public void forEach(Consumer<? super List<Cell>> action) {
        items().map(LineItems::cells).forEach(action);
    }

    @Override
    public String name() {
        return "lineitem";
    }

    @Override
    public Schema schema() {
        return SCHEMA;
    }

    @Override
    public Dictionary dictionary(int column) {
        return Dictionary.tight(column == SCHEMA.size() - 1 ? List.of("F", "O") : List.of("A", "N", "R"));
    }
}
