package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.Seal;
import dev.gyre.spi.Keys;
import dev.gyre.spi.PlaneColumns;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What writing a table needs of a key, and what a public key cannot give. */
public final class Encrypter {
    private final EncryptionKey key;

    private Encrypter(EncryptionKey key) {
        this.key = key;
    }

    public static Encrypter of(EncryptionKey key) {
        return new Encrypter(key);
    }

    /** Starts a table file under this key. */
    ContainerWriter start(OutputStream out) throws IOException {
        return new ContainerWriter(out, FileKind.TABLE, Keys.id(key));
    }

    /** How this key encrypts a column. */
    ColumnEncoding encoding() {
        if (!PlaneColumns.canEncrypt(key)) {
            return ColumnEncoding.BLOCKS;
        }
        return key instanceof ClientKey ? ColumnEncoding.PLANES : ColumnEncoding.PUBLIC_PLANES;
    }

    /** The values must fit the type, and the list must give any of them quickly. */
    Ciphertext encrypt(IntType type, List<BigInteger> values) {
        if (encoding() == ColumnEncoding.BLOCKS) {
            return key.encrypt(type, values);
        }
        long[][] limbs = new long[Math.ceilDiv(type.bits(), Long.SIZE)][values.size()];
        for (int row = 0; row < values.size(); row++) {
            for (int limb = 0; limb < limbs.length; limb++) {
                limbs[limb][row] = values.get(row).shiftRight(limb * Long.SIZE).longValue();
            }
        }
        return PlaneColumns.encrypt(
                key, type, values.size(), (row, bit) -> (limbs[bit / Long.SIZE][row] >> (bit % Long.SIZE)) & 1);
    }

    SealedDictionary seal(Column column, Dictionary dictionary, int leastBytes) {
        if (key instanceof ClientKey owner) {
            return SealedDictionary.seal(dictionary, dictionary.paddedBytes(column, leastBytes), owner);
        }
        throw new GyreException(
                ErrorCode.NOT_SUPPORTED,
                "column " + column.name() + " is text, whose dictionary only the owner's client.key can seal. For a"
                        + " public key, have the schema declare it as enum('a', 'b') or varchar(64), or mark it clear,"
                        + " which shows it to the server");
    }

    /** The key of a column's fingerprints, which is the same for all of an owner's columns. */
    byte[] fingerprintKey(Column column) {
        if (key instanceof ClientKey owner) {
            return Keys.derive(owner, "value fingerprint");
        }
        throw new GyreException(
                ErrorCode.NOT_SUPPORTED,
                "column " + column.name()
                        + " is to have fingerprints, which only the owner's client key can make; take that word out of the schema");
    }

    /** The key of a table's seal, which a public key cannot give. */
    byte @Nullable [] sealKey() {
        return key instanceof ClientKey owner ? Keys.derive(owner, "table seal") : null;
    }

    /** The id is hashed with the rows, so that equal rows in two batches do not show. */
    RowBatch batch(UUID id, RowHash rows) {
        byte[] fingerprint = key instanceof ClientKey owner
                ? Seal.tag(
                        Keys.derive(owner, "batch fingerprint"),
                        id.toString().getBytes(StandardCharsets.US_ASCII),
                        rows.value())
                : new byte[0];
        return new RowBatch(id, rows.rows(), HexFormat.of().formatHex(fingerprint));
    }
}
