package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.plan.ClearJoin.Partners;
import dev.gyre.sql.query.plan.ClearJoin.Source;
import dev.gyre.tfhe.plane.Planes;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the tables that the server joins in one statement. Together they may fill a quarter of the heap. */
public final class PartnerReader {
    /** Follows the name of a table that could not be {@linkplain #read read}. */
    public static final String TOO_LARGE =
            ", which has too many rows for the server's limits or its heap, or too many for one row to be paired with";

    /** The most rows that the server holds of a table that it joins. */
    private static final int MAX_PARTNERS = 1 << 20;

    /** The most encrypted blocks that it holds of one, which take 384 MiB under the client key. */
    private static final long MAX_BLOCKS = 1 << 25;

    /** About what the heap holds of a partner: for its place in the map, and for each clear value, apart from any characters. */
    private static final int PARTNER_BYTES = 160, VALUE_BYTES = 64;

    private final ClearRows tables;
    private final Map<Source, Partners> held = new HashMap<>();
    private long room = Runtime.getRuntime().maxMemory() / 4;

    public PartnerReader(ClearRows tables) {
        this.tables = tables;
    }

    /** Null if a key has more than so many rows, or if they are too many, or would not fit beside those of the earlier joins. */
    public @Nullable Partners read(Source source, int most) {
        Partners partners = held.computeIfAbsent(source, _ -> fromTable(source, most));
        return partners != null && partners.most() <= most ? partners : null;
    }

    private @Nullable Partners fromTable(Source source, int most) {
        Catalog catalog = source.catalog();
        if (source.encrypted() && catalog.rows() > MAX_BLOCKS / source.blocks()) {
            return null;
        }
        // A public key gives each bit a second plane, and stores the masks of both.
        long planeBytes = catalog.rows() * 2 * source.blocks() * Planes.WORD_BYTES * (catalog.underPublicKey() ? 4 : 1);
        int values = source.search().outputs().size(), width = source.width();
        Map<List<@Nullable Object>, List<@Nullable Object>> rows = new HashMap<>();
        long[] number = {-1}, count = {0}, left = {room - planeBytes};
        boolean whole = left[0] >= 0
                && tables.read(source.table(), withColumns(source), row -> {
                    number[0]++;
                    List<@Nullable Object> key = row.subList(1, values);
                    if (!Values.isTrue(row.getFirst())
                            || key.contains(null)
                            || (source.firstOnly() && rows.containsKey(key))) {
                        return true;
                    }
                    List<@Nullable Object> partners =
                            rows.computeIfAbsent(new ArrayList<>(key), _ -> new ArrayList<>(width));
                    partners.add(BigInteger.valueOf(number[0]));
                    partners.addAll(row.subList(values, row.size()));
                    left[0] -= bytes(row);
                    return partners.size() / width <= most && ++count[0] <= MAX_PARTNERS && left[0] >= 0;
                });
        if (!whole) {
            return null;
        }
        room = left[0];
        return Partners.of(rows, width);
    }

    /** The join's search, and then the columns that it adds, with NULL for encrypted ones. */
    private static Formula withColumns(Source source) {
        List<Formula.Step> steps = new ArrayList<>(source.search().steps());
        List<Integer> outputs = new ArrayList<>(source.search().outputs());
        for (int column : source.columns()) {
            outputs.add(steps.size());
            steps.add(
                    source.catalog().column(column).clear()
                            ? new Formula.Step(Op.INPUT, List.of(column), null)
                            : new Formula.Step(Op.CONSTANT, List.of(), null));
        }
        return new Formula(steps, outputs);
    }

    private static long bytes(List<@Nullable Object> row) {
        long bytes = PARTNER_BYTES;
        for (Object value : row) {
            bytes += value == null ? Long.BYTES : VALUE_BYTES + (value instanceof String text ? 2L * text.length() : 0);
        }
        return bytes;
    }
}
