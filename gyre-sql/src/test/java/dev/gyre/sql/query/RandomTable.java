package dev.gyre.sql.query;

import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableSource;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Random rows, rich in NULLs, zeros and the ends of each type. */
record RandomTable(Schema schema, List<List<Cell>> data) implements TableSource {
    static final List<String> WORDS = List.of("Oslo", "oslo", "Málaga", "O'Hare", "Bern", "Århus");

    /** A column of each kind, with random widths. Any may be nullable or clear. */
    static Schema schema(Random random) {
        List<Column> columns = new ArrayList<>();
        add(columns, "i", new ColumnType.Int(new Width(2 + 2 * random.nextInt(5), random.nextBoolean())), random);
        add(
                columns,
                "j",
                new ColumnType.Int(
                        new Width(1 + random.nextInt(random.nextInt(6) == 0 ? 36 : 8), random.nextBoolean())),
                random);
        add(columns, "k", new ColumnType.Int(new Width(2, random.nextBoolean())), random);
        add(columns, "x", new ColumnType.Decimal(new Width(10, random.nextBoolean()), 2), random);
        add(columns, "y", new ColumnType.Decimal(new Width(4, random.nextBoolean()), 1), random);
        add(columns, "p", new ColumnType.Bool(), random);
        add(columns, "q", new ColumnType.Bool(), random);
        add(columns, "d", new ColumnType.Date(new Width(10, random.nextBoolean())), random);
        columns.add(new Column("s", new ColumnType.Text(4), random.nextBoolean(), false));
        columns.add(new Column("c", new ColumnType.Text(4), random.nextBoolean(), true));
        add(columns, "e", new ColumnType.Enumerated(WORDS.stream().sorted().toList()), random);
        add(columns, "ts", new ColumnType.Timestamp(new Width(26, random.nextBoolean()), 0, false), random);
        return new Schema(columns);
    }

    private static void add(List<Column> columns, String name, ColumnType type, Random random) {
        columns.add(new Column(name, type, random.nextBoolean(), random.nextInt(5) == 0));
    }

    /** Each table draws its text from its own few words, so that dictionaries differ. */
    static RandomTable of(Schema schema, int rows, Random random) {
        int first = random.nextInt(WORDS.size());
        List<String> words = WORDS.subList(first, first + 1 + random.nextInt(WORDS.size() - first));
        return new RandomTable(
                schema,
                Stream.generate(() -> schema.columns().stream()
                                .map(column -> cell(column, words, random))
                                .toList())
                        .limit(rows)
                        .toList());
    }

    private static Cell cell(Column column, List<String> words, Random random) {
        if (column.nullable() && random.nextInt(4) == 0) {
            return Cell.NULL;
        }
        if (!(column.type() instanceof ColumnType.Scalar scalar) || scalar instanceof ColumnType.Enumerated) {
            return new Cell.Text(words.get(random.nextInt(words.size())));
        }
        Width width = scalar.width();
        return scalar.decode(
                switch (random.nextInt(8)) {
                    case 0 -> width.min();
                    case 1 -> width.max();
                    case 2 -> BigInteger.ZERO;
                    case 3 -> BigInteger.valueOf(random.nextInt(4)).min(width.max());
                    default -> width.min().add(new BigInteger(width.bits(), random));
                });
    }

    @Override
    public String name() {
        return "random";
    }

    @Override
    public long rows() {
        return data.size();
    }

    @Override
    public Dictionary dictionary(int column) {
        return new Dictionary(
                data.stream()
                        .map(row -> row.get(column))
                        .filter(Cell.Text.class::isInstance)
                        .map(Cell::toString)
                        .toList(),
                2);
    }

    @Override
    public void forEach(Consumer<? super List<Cell>> action) {
        data.forEach(action);
    }
}
