package dev.gyre.sql.table;

import dev.gyre.container.Seal;
import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;

/**
 * A column that a file stores beside one of the table's, and that no query can name.
 *
 * @param of the table's column
 */
public record Companion(Kind kind, int of) {
    private static final ColumnType HASH = new ColumnType.Int(new Width(Dictionary.HASH_BITS, false));

    /** In the order in which a column's companions are stored. */
    public enum Kind {
        /** In clear: a keyed hash, equal for equal values in all of one owner's tables. NULL where the value is. */
        FINGERPRINT,
        /** Encrypted: the {@linkplain Dictionary#hash hash} of a varchar, which tests of equality read. */
        HASH,
        /** In clear: a varchar's {@link SealedText}. Under a NULL it seals the empty text. */
        SEALED;

        boolean accompanies(Column column) {
            return this == FINGERPRINT ? column.fingerprint() : column.type() instanceof ColumnType.Varchar;
        }
    }

    Column column(Column value) {
        return switch (kind) {
            case FINGERPRINT -> new Column("the fingerprint of " + value.name(), HASH, value.nullable(), true);
            case HASH -> new Column("the hash of " + value.name(), HASH, value.nullable(), false);
            case SEALED ->
                new Column("the sealed text of " + value.name(), new ColumnType.Text(Limits.CODE_BITS), false, true);
        };
    }

    /** The first 128 bits of an HMAC of a value, in a form that depends on neither its width nor its scale. */
    static BigInteger fingerprint(Cell cell, ColumnType type, byte[] key) {
        String canonical = switch (type) {
            case ColumnType.Int _, ColumnType.Decimal _ ->
                "number " + new BigDecimal(cell.toString()).stripTrailingZeros().toPlainString();
            case ColumnType.Date _, ColumnType.Timestamp _ ->
                "time " + Times.seconds(Times.parse(cell.toString()).instant()).toPlainString();
            case ColumnType.Bool _ -> "boolean " + cell;
            case ColumnType.Text _, ColumnType.Varchar _, ColumnType.Enumerated _ -> "text " + cell;
        };
        byte[] tag = Seal.tag(key, new byte[0], canonical.getBytes(StandardCharsets.UTF_8));
        return new BigInteger(1, tag, 0, Dictionary.HASH_BITS / Byte.SIZE);
    }
}
