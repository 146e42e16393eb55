package dev.gyre.internal.linear;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.WideType;
import dev.gyre.container.KeyId;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.Decryptor;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.data.SeededBlocks;
import dev.gyre.internal.forms.ColumnFormat;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The inside of a wide matrix. A cell is an LWE ciphertext like any block, with another scale.
 *
 * @param noise the most by which a cell's phase can differ from its value times the scale
 * @param blocks the cells row by row, seeded or expanded, as a column of one-block values
 */
public record WideCells(WideType type, int columns, long noise, BlockColumn blocks) {
    private static final IntType ONE_BLOCK = IntType.unsigned(2);

    public static WideCells encrypt(OwnerSecrets owner, WideType type, long[][] rows) {
        if (owner.isSimulated()) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED, "wide values cannot be simulated: use LinearModel.evaluate");
        }
        SecretKeys keys = owner.keys();
        if (rows.length == 0) {
            throw new GyreException("there are no rows to encrypt");
        }
        int columns = rows[0].length;
        Weights.requireColumns("features", columns);
        Weights.requireRectangle("features", rows);
        long cells = (long) rows.length * columns;
        List<BlockData> pieces = new ArrayList<>();
        for (long first = 0; first < cells; first += BlockData.MAX_COUNT) {
            long start = first;
            SeededRows piece = keys.encrypt(
                    (int) Math.min(BlockData.MAX_COUNT, cells - first),
                    i -> plaintext(type, rows, (int) ((start + i) / columns), (int) ((start + i) % columns)),
                    SecretRandom.create());
            pieces.add(new SeededBlocks(piece.seed(), 0, piece.bodies()));
        }
        long noise = 1L << keys.parameters().glweNoise().boundLog();
        return new WideCells(type, columns, noise, new BlockColumn(ONE_BLOCK, owner.id(), pieces));
    }

    private static long plaintext(WideType type, long[][] rows, int row, int column) {
        long value = rows[row][column];
        if (value < type.min() || value > type.max()) {
            throw new GyreException(
                    ErrorCode.OUT_OF_RANGE,
                    "feature %d of row %d is %d, outside the declared %d to %d"
                            .formatted(column, row, value, type.min(), type.max()));
        }
        return value << scaleLog(type);
    }

    /** log2 of Δ. */
    static int scaleLog(WideType type) {
        return Long.SIZE - type.messageBits();
    }

    public KeyId key() {
        return Objects.requireNonNull(blocks.key());
    }

    public long rows() {
        return blocks.rows() / columns;
    }

    public WideCells slice(long from, long to) {
        Objects.checkFromToIndex(from, to, rows());
        return new WideCells(type, columns, noise, blocks.slice(from * columns, to * columns));
    }

    WideCells holding(List<? extends BlockData> pieces) {
        return new WideCells(type, columns, noise, new BlockColumn(ONE_BLOCK, key(), pieces));
    }

    public long[][] decrypt(Decryptor owner) {
        owner.requireOwns(key(), "the matrix");
        long[][] values = new long[Math.toIntExact(rows())][columns];
        int scaleLog = scaleLog(type);
        long cell = 0;
        for (BlockData piece : blocks.pieces()) {
            for (long phase : owner.phases(piece)) {
                // Values count modulo 2^bits, upwards from the least.
                long above = (phase - (type.min() << scaleLog) + (1L << (scaleLog - 1))) >>> scaleLog;
                if (above > type.max() - type.min()) {
                    throw new GyreException(
                            ErrorCode.DAMAGED_FILE,
                            "row " + cell / columns + " decrypts outside its range: it was altered");
                }
                values[(int) (cell / columns)][(int) (cell % columns)] = type.min() + above;
                cell++;
            }
        }
        return values;
    }

    public void write(SectionWriter out) throws IOException {
        out.writeInt(type.messageBits());
        out.writeLong(type.min());
        out.writeLong(type.max() - type.min());
        out.writeInt(columns);
        out.writeLong(noise);
        ColumnFormat.write(blocks, out);
    }

    public static WideCells read(SectionReader in) throws IOException {
        int bits = in.readInt("the number of message bits", 1, WideType.MAX_MESSAGE_BITS);
        long min = in.readLong("the least value");
        long width =
                in.readLong("the width of the range", 0, Math.min((1L << bits) - 1, Long.MAX_VALUE - Math.max(min, 0)));
        WideType type = new WideType(min, min + width, bits);
        int columns = in.readInt("the number of columns", 1, Weights.MAX_COLUMNS);
        long noise = in.readLong("the bound on the noise", 0, (1L << (scaleLog(type) - 1)) - 1);
        BlockColumn blocks = ColumnFormat.read(in);
        if (!blocks.type().equals(ONE_BLOCK)
                || blocks.key() == null
                || blocks.rows() % columns != 0
                || !blocks.pieces().stream().allMatch(p -> p instanceof SeededBlocks || p instanceof ExpandedBlocks)) {
            throw in.damaged("the cells are not whole rows of wide ciphertexts");
        }
        return new WideCells(type, columns, noise, blocks);
    }
}
