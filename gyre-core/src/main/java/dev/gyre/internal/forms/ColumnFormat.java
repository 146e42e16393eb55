package dev.gyre.internal.forms;

import dev.gyre.IntType;
import dev.gyre.container.KeyId;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.ClearBlocks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A column in a section of a file, whose header names its key: its type, its row count, and its runs of blocks. */
public final class ColumnFormat {
    /** What the header of a file says when all that it holds is clear. */
    public static final KeyId NO_KEY = new KeyId(0, 0, "clear");

    private static final int UNSIGNED = 0;
    private static final int SIGNED = 1;
    private static final int BOOLEAN = 2;

    private ColumnFormat() {}

    public static void write(BlockColumn column, SectionWriter out) throws IOException {
        writeType(column.type(), out);
        out.writeLong(column.rows());
        out.writeBoolean(column.key() != null);
        for (BlockData piece : column.pieces()) {
            out.writeInt(piece.count());
            piece.write(out);
        }
    }

    public static BlockColumn read(SectionReader in) throws IOException {
        IntType type = readType(in);
        long rows = in.readLong("the row count", 0, Long.MAX_VALUE / type.blocks());
        in.requireRoom("the row count", rows, type.blocks());
        boolean keyed = in.readBoolean("whether the values are encrypted");
        List<BlockData> pieces = new ArrayList<>();
        long left = rows * type.blocks();
        while (left > 0) {
            int count = in.readInt("the count of blocks", 1, (int) Math.min(left, BlockData.MAX_COUNT));
            BlockData piece = BlockForms.read(in, type, count);
            if (piece.holdsWholeValues() && (left % type.blocks() != 0 || piece.count() != count)) {
                throw in.damaged("a run of blocks does not hold whole values");
            }
            if (!keyed && !(piece instanceof ClearBlocks)) {
                throw in.damaged("a clear column has encrypted blocks");
            }
            pieces.add(piece);
            left -= count;
        }
        return new BlockColumn(type, keyed ? in.key() : null, pieces);
    }

    public static void writeType(IntType type, SectionWriter out) throws IOException {
        out.writeByte(type.isBoolean() ? BOOLEAN : type.isSigned() ? SIGNED : UNSIGNED);
        out.writeInt(type.bits());
    }

    public static IntType readType(SectionReader in) throws IOException {
        int kind = in.readByte("the kind of type");
        int bits = in.readInt("the type's width", 1, kind == BOOLEAN ? 1 : IntType.MAX_BITS);
        return switch (kind) {
            case UNSIGNED -> IntType.unsigned(bits);
            case SIGNED -> IntType.signed(bits);
            case BOOLEAN -> IntType.BOOLEAN;
            default -> throw in.damaged("the kind of type, " + kind + ", is unknown");
        };
    }
}
