package dev.gyre.sql.table;

import dev.gyre.sql.Cell;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.List;

/** A hash of some rows that does not depend on their order: the sum of each row's SHA-256. It is as secret as they are. */
final class RowHash {
    private final Schema schema;
    private final MessageDigest digest = Dictionary.sha256();
    private BigInteger sum = BigInteger.ZERO;
    private long rows;

    RowHash(Schema schema) {
        this.schema = schema;
    }

    void add(List<Cell> row) {
        for (int column = 0; column < row.size(); column++) {
            byte[] bytes = switch (row.get(column)) {
                case Cell.Null _ -> new byte[0];
                case Cell.Text(String text) -> ("'" + text).getBytes(StandardCharsets.UTF_8);
                case Cell cell ->
                    ((ColumnType.Scalar) schema.column(column).type())
                            .encode(cell)
                            .toByteArray();
            };
            for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
                digest.update((byte) (bytes.length >> shift));
            }
            digest.update(bytes);
        }
        sum = sum.add(new BigInteger(1, digest.digest()));
        rows++;
    }

    long rows() {
        return rows;
    }

    /** 32 bytes. */
    byte[] value() {
        return digest.digest(sum.toByteArray());
    }
}
