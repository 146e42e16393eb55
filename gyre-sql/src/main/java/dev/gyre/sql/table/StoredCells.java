package dev.gyre.sql.table;

import dev.gyre.sql.Cell;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The cells that a file stores for some rows, by {@linkplain Schema#storedSize stored column}. */
final class StoredCells {
    private final Schema schema;
    private final List<List<Cell>> rows;
    private final Encrypter key;
    private final Map<Integer, List<BigInteger>> rowKeys = new HashMap<>();

    StoredCells(Schema schema, List<List<Cell>> rows, Encrypter key) {
        this.schema = schema;
        this.rows = rows;
        this.key = key;
    }

    List<Cell> column(int index) {
        if (index < schema.size()) {
            return schema.column(index).type() instanceof ColumnType.Varchar
                    ? numbers(index, (row, _) -> rowKeys(index).get(row))
                    : rows.stream().map(row -> row.get(index)).toList();
        }
        Companion companion = schema.companions().get(index - schema.size());
        int of = companion.of();
        ColumnType type = schema.column(of).type();
        return switch (companion.kind()) {
            case FINGERPRINT -> {
                byte[] secret = key.fingerprintKey(schema.column(of));
                yield numbers(of, (_, cell) -> Companion.fingerprint(cell, type, secret));
            }
            case HASH -> numbers(of, (_, cell) -> Dictionary.hash(cell.toString()));
            case SEALED ->
                IntStream.range(0, rows.size())
                        .<Cell>mapToObj(row -> new Cell.Text(SealedText.seal(
                                rows.get(row).get(of).toString(),
                                (ColumnType.Varchar) type,
                                rowKeys(of).get(row))))
                        .toList();
        };
    }

    private List<BigInteger> rowKeys(int column) {
        return rowKeys.computeIfAbsent(
                column,
                _ -> Stream.generate(SealedText::newKey).limit(rows.size()).toList());
    }

    /** A number for each row in which a column is not NULL. */
    private List<Cell> numbers(int column, BiFunction<Integer, Cell, BigInteger> number) {
        return IntStream.range(0, rows.size())
                .mapToObj(row -> {
                    Cell cell = rows.get(row).get(column);
                    return cell instanceof Cell.Null ? cell : new Cell.Int(number.apply(row, cell));
                })
                .toList();
    }
}
