package dev.gyre.internal.data;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.container.KeyId;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.OwnerSecrets;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The inside of a ciphertext: runs of blocks end to end, in which block b of row r is number r · blocks + b. */
public final class BlockColumn {
    private static final int ROWS_A_BATCH = 1 << 14;

    private final IntType type;
    private final @Nullable KeyId key;
    private final List<BlockData> pieces;

    /** Where each piece starts, and last the number of blocks. */
    private final long[] starts;

    /** Without a key, all pieces are clear. */
    public BlockColumn(IntType type, @Nullable KeyId key, List<? extends BlockData> pieces) {
        this.type = type;
        this.key = key;
        this.pieces = pieces.stream()
                .filter(piece -> piece.count() > 0)
                .map(BlockData.class::cast)
                .toList();
        starts = new long[this.pieces.size() + 1];
        for (int i = 0; i < this.pieces.size(); i++) {
            starts[i + 1] = starts[i] + this.pieces.get(i).count();
        }
        if (blocks() % type.blocks() != 0) {
            throw new GyreException(blocks() + " blocks are not whole values of type " + type);
        }
    }

    public static BlockColumn clear(IntType type, int rows, IntFunction<BigInteger> values) {
        return new BlockColumn(type, null, ValueDigits.encode(type, rows, values, ClearBlocks::of));
    }

    public static BlockColumn encrypt(OwnerSecrets owner, IntType type, int rows, IntFunction<BigInteger> values) {
        return new BlockColumn(
                type,
                owner.id(),
                ValueDigits.encode(type, rows, values, digits -> SeededBlocks.encrypt(owner, digits)));
    }

    public static BlockColumn concat(List<BlockColumn> columns) {
        if (columns.isEmpty()) {
            throw new GyreException("there is nothing to join: give at least one ciphertext");
        }
        IntType type = columns.getFirst().type;
        KeyId key = null;
        List<BlockData> pieces = new ArrayList<>();
        for (BlockColumn column : columns) {
            if (!column.type.equals(type)) {
                throw new GyreException(
                        ErrorCode.TYPE_MISMATCH,
                        "cannot join values of type " + type + " with values of type " + column.type);
            }
            key = key == null ? column.key : column.requireKey(key, "one ciphertext", "an earlier one");
            pieces.addAll(column.pieces);
        }
        return new BlockColumn(type, key, pieces);
    }

    public IntType type() {
        return type;
    }

    /** Absent if the values are clear. */
    public @Nullable KeyId key() {
        return key;
    }

    public List<BlockData> pieces() {
        return pieces;
    }

    /** The form of the first of its values that cannot be computed on. */
    public Optional<FinalBlocks> finalForm() {
        return pieces.stream()
                .filter(FinalBlocks.class::isInstance)
                .map(FinalBlocks.class::cast)
                .findFirst();
    }

    /** Refuses a column, which a message calls {@code what}, unless all of it can be put on a device. */
    public void requireLoadable(String what) {
        finalForm().ifPresent(form -> {
            throw new GyreException(
                    what + " is " + form.name() + ", and can only be decrypted: use the value that it was made from");
        });
    }

    /** The pieces of a column that has passed {@link #requireLoadable}. */
    public List<LoadableBlocks> loadable() {
        return pieces.stream().map(LoadableBlocks.class::cast).toList();
    }

    /** The kinds of key that putting it on a device needs. */
    public Set<KeyKind<?>> keys() {
        return loadable().stream().flatMap(piece -> piece.keys().stream()).collect(Collectors.toSet());
    }

    public long blocks() {
        return starts[pieces.size()];
    }

    public long rows() {
        return blocks() / type.blocks();
    }

    /**
     * See {@link KeyId#require}. Clear values go with any key. Returns the id of what is made from this column under
     * {@code expected}.
     */
    public KeyId requireKey(KeyId expected, String what, String user) {
        if (key == null) {
            return expected;
        }
        key.require(expected, what, user);
        return expected.and(key);
    }

    /** The same blocks, under an id that {@link #requireKey} gave. */
    public BlockColumn under(KeyId id) {
        return id.equals(key) ? this : new BlockColumn(type, id, pieces);
    }

    public BlockColumn slice(long fromRow, long toRow) {
        Objects.checkFromToIndex(fromRow, toRow, rows());
        long at = fromRow * type.blocks();
        long end = toRow * type.blocks();
        int found = Arrays.binarySearch(starts, at);
        List<BlockData> parts = new ArrayList<>();
        for (int i = found >= 0 ? found : -found - 2; at < end; i++) {
            int count = (int) (Math.min(end, starts[i + 1]) - at);
            parts.add(pieces.get(i).slice((int) (at - starts[i]), count));
            at += count;
        }
        return new BlockColumn(type, key, parts);
    }

    public List<BigInteger> decrypt(Decryptor owner) {
        if (key != null) {
            owner.requireOwns(key, "the ciphertext");
        }
        return values(piece -> piece.decode(owner.phases(piece)));
    }

    /** The values of a column that has no key. */
    public List<BigInteger> clearValues() {
        return values(piece -> ((ClearBlocks) piece).values());
    }

    private List<BigInteger> values(Function<BlockData, byte[]> open) {
        if (rows() > Integer.MAX_VALUE - 8) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED, rows() + " rows are more than an array holds: decrypt a slice at a time");
        }
        List<BigInteger> values = new ArrayList<>((int) rows());
        for (long first = 0; first < rows(); first += ROWS_A_BATCH) {
            BlockColumn batch = slice(first, Math.min(rows(), first + ROWS_A_BATCH));
            byte[] digits = new byte[(int) batch.blocks()];
            for (int i = 0; i < batch.pieces.size(); i++) {
                byte[] part = open.apply(batch.pieces.get(i));
                System.arraycopy(part, 0, digits, (int) batch.starts[i], part.length);
            }
            for (int offset = 0; offset < digits.length; offset += type.blocks()) {
                values.add(ValueDigits.decode(type, digits, offset));
            }
        }
        return values;
    }
}
