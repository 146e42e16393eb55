package dev.gyre.sql.query.method;

import dev.gyre.Ciphertext;
import dev.gyre.IntType;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.sql.QueryOptions;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.ring.Ring;
import dev.gyre.tfhe.scan.HiddenBits;
import dev.gyre.tfhe.scan.ScanKey;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The encrypted constants of one fragment of a prepared query, each in the form of either method. Their bits are
 * numbered end to end, and a plan names a constant by its first. It is immutable.
 */
public final class HiddenConstants {
    public static final HiddenConstants NONE = new HiddenConstants(List.of(), 0);

    /** The most bits of one fragment, counting those for each file's dictionaries. They take 256 MiB. */
    public static final int MAX_BITS = 1 << 13;

    /**
     * One constant.
     *
     * @param blocks for bootstraps: one number, or for a set a boolean for each code
     * @param bits for a scan: rows for {@link HiddenBits}
     */
    public record Encrypted(Ciphertext blocks, SeededRows bits) {
        int width() {
            return bits.count() / HiddenBits.ROWS;
        }
    }

    private final NavigableMap<Integer, List<Encrypted>> byFirstBit = new TreeMap<>();
    private final Map<Integer, HiddenBits> bitsOfFile = new ConcurrentHashMap<>();
    private final int maxRows;

    /**
     * @param constants each once or, if it depends on a dictionary, once for each of the table's files
     * @param maxRows the room in a small lookup's result, or 0
     */
    public HiddenConstants(List<List<Encrypted>> constants, int maxRows) {
        int first = 0;
        for (List<Encrypted> copies : constants) {
            byFirstBit.put(first, copies);
            first += copies.getFirst().width();
        }
        this.maxRows = maxRows;
    }

    /** The room in a small lookup's result, or 0 if the fragment is none. */
    public int maxRows() {
        return maxRows;
    }

    public int count() {
        return byFirstBit.size();
    }

    /** Whether a constant starts at this bit, and has so many values of this type, and so many bits for a scan. */
    public boolean has(int firstBit, IntType type, int values, int bits) {
        List<Encrypted> copies = byFirstBit.get(firstBit);
        return copies != null
                && copies.stream()
                        .allMatch(copy -> copy.blocks().type().equals(type)
                                && copy.blocks().rows() == values
                                && copy.width() == bits);
    }

    /** Whether it is for a table of so many files. */
    public boolean serves(int files) {
        return byFirstBit.values().stream().allMatch(copies -> copies.size() == 1 || copies.size() == files);
    }

    /** The value that starts at a bit, which for a set is that one boolean. */
    public Ciphertext blocks(int file, int bit) {
        Map.Entry<Integer, List<Encrypted>> constant = byFirstBit.floorEntry(bit);
        int row = bit - constant.getKey();
        return of(constant.getValue(), file).blocks().slice(row, row + 1L);
    }

    public HiddenBits bits(int file) {
        boolean shared = byFirstBit.values().stream().allMatch(copies -> copies.size() == 1);
        return bitsOfFile.computeIfAbsent(
                shared ? 0 : file,
                _ -> new HiddenBits(byFirstBit.values().stream()
                        .map(copies -> of(copies, file).bits())
                        .toList()));
    }

    private static Encrypted of(List<Encrypted> copies, int file) {
        return copies.get(copies.size() == 1 ? 0 : file);
    }

    public void write(SectionWriter out) throws IOException {
        out.writeInt(maxRows);
        out.writeInt(count());
        for (List<Encrypted> copies : byFirstBit.values()) {
            out.writeInt(copies.getFirst().width());
            out.writeInt(copies.size());
            for (Encrypted copy : copies) {
                Ciphertexts.write(copy.blocks(), out);
                out.writeBytes(copy.bits().seed().encoded());
                out.writeWords(copy.bits().bodies().toArray(ValueLayout.JAVA_LONG));
            }
        }
    }

    public static HiddenConstants read(SectionReader in) throws IOException {
        int maxRows = in.readInt("the most rows", 0, QueryOptions.MOST_MAX_ROWS), room = MAX_BITS;
        List<List<Encrypted>> constants = new ArrayList<>();
        for (int left = in.readInt("the number of constants", 0, MAX_BITS); left > 0; left--) {
            int width = in.readInt("a constant's bits", 1, room);
            List<Encrypted> copies = new ArrayList<>();
            for (int files = in.readInt("a constant's copies", 1, room / width); files > 0; files--, room -= width) {
                Ciphertext blocks = Ciphertexts.read(in);
                if (Ciphertexts.finalForm(blocks).isPresent()) {
                    throw in.damaged("a constant is in a form that cannot be computed on");
                }
                MaskSeed seed = in.readSeed("a constant");
                long[] bodies = in.readWords("a constant", (long) width * HiddenBits.ROWS * Ring.N);
                copies.add(new Encrypted(blocks, new SeededRows(ScanKey.SHAPE, seed, bodies)));
            }
            constants.add(copies);
        }
        return new HiddenConstants(constants, maxRows);
    }
}
