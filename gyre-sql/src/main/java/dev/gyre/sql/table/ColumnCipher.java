package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.sql.Cell;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns one column's cells into what the server holds, and back. Here, a varchar's cells are its rows' keys.
 *
 * @param dictionary there if the column {@linkplain Column#hasDictionary has one}
 */
record ColumnCipher(Column column, @Nullable Dictionary dictionary) {
    ColumnData encrypt(List<Cell> cells, Encrypter key) {
        if (column.clear()) {
            return new ColumnData.Clear(respelled(cells, cell -> new Cell.Int(encode(cell))));
        }
        Ciphertext values = key.encrypt(
                column.type().intType(), cells.stream().map(this::encode).toList());
        if (!column.nullable()) {
            return new ColumnData.Encrypted(values, null);
        }
        List<BigInteger> present = cells.stream()
                .map(cell -> cell instanceof Cell.Null ? BigInteger.ZERO : BigInteger.ONE)
                .toList();
        return new ColumnData.Encrypted(values, key.encrypt(IntType.BOOLEAN, present));
    }

    List<Cell> decrypt(ColumnData data, ClientKey key) {
        return switch (data) {
            case ColumnData.Clear(List<Cell> cells) -> respelled(cells, cell -> decode(((Cell.Int) cell).value()));
            case ColumnData.Encrypted encrypted -> decrypt(encrypted.values(), encrypted.present(), key);
        };
    }

    private List<Cell> decrypt(Ciphertext values, @Nullable Ciphertext present, ClientKey key) {
        List<Cell> cells = new ArrayList<>();
        boolean[] has = present == null ? null : key.decryptBooleans(present);
        for (BigInteger value : key.decryptBigIntegers(values)) {
            cells.add(has == null || has[cells.size()] ? decode(value) : Cell.NULL);
        }
        return cells;
    }

    private List<Cell> respelled(List<Cell> cells, UnaryOperator<Cell> other) {
        return column.type() instanceof ColumnType.Spelled
                ? cells.stream()
                        .map(cell -> cell instanceof Cell.Null ? cell : other.apply(cell))
                        .toList()
                : cells;
    }

    private BigInteger encode(Cell cell) {
        BigInteger value = column.type() instanceof ColumnType.Scalar scalar
                ? scalar.encode(cell)
                : cell instanceof Cell.Int(BigInteger rowKey)
                        ? rowKey
                        : BigInteger.valueOf(cell instanceof Cell.Text(String word) ? code(word) : 0);
        if (!column.type().width().holds(value)) {
            throw new GyreException("column " + column.name() + " changed while it was being encrypted; try again");
        }
        return value;
    }

    private int code(String word) {
        return Objects.requireNonNull(dictionary).code(word);
    }

    /** An equal cell whose text, if it is encrypted, is the dictionary's own: many such cells take little memory. */
    Cell shared(Cell cell) {
        int code = dictionary != null && cell instanceof Cell.Text(String word) ? code(word) : -1;
        return code < 0
                ? cell
                : new Cell.Text(Objects.requireNonNull(dictionary).words().get(code));
    }

    private Cell decode(BigInteger value) {
        if (column.type() instanceof ColumnType.Scalar scalar) {
            return scalar.decode(value);
        }
        if (column.type() instanceof ColumnType.Varchar) {
            return new Cell.Int(value);
        }
        List<String> words = Objects.requireNonNull(dictionary).words();
        if (value.intValue() >= words.size()) {
            throw new GyreException("column " + column.name() + " holds a code that its dictionary lacks: the table"
                    + " was altered. Encrypt it again");
        }
        return new Cell.Text(words.get(value.intValue()));
    }
}
