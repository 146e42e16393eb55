package dev.gyre.sql.query.result;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.tfhe.scan.IntegerEncoding;
import dev.gyre.tfhe.scan.PowerSums;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An encrypted column of a small lookup. A scan put the batch's rows side by side in sets of totals, and left zeros for
 * those that failed. The batch holds the {@link PowerSums} of each output's totals, output after output; or, if there
 * are no more sets than sums, the totals themselves in that order.
 *
 * @param fields where the column lies in one row's place
 */
public record FewRows(Layout layout, TotalFields fields) implements Batch.Vector {
    /**
     * What each row that passes puts in a field of its own. In the sum of all the totals, the middle bits of that field
     * count the rows of a place, clear of the carries from below.
     */
    public static final BigInteger MARK =
            BigInteger.ONE.shiftLeft(FewRows.COUNT_BITS).setBit(2 * FewRows.COUNT_BITS);

    private static final int COUNT_BITS = 14;

    /**
     * Where the rows lie.
     *
     * @param places rows in a set of totals
     * @param outputs totals in a set
     * @param span the bits from one place to the next
     * @param mark where a place's {@link #MARK} starts, counting through the set's totals end to end
     */
    public record Layout(int places, int outputs, int span, int mark) {}

    /** A batch whose rows are only those that passed, and its decrypted totals. */
    record Found(Batch batch, List<BigInteger> totals) {}

    /** The layout of a batch, if it is one of a small lookup. */
    static Optional<Layout> layoutOf(Batch batch) {
        return batch.columns().stream()
                .filter(FewRows.class::isInstance)
                .map(column -> ((FewRows) column).layout())
                .findFirst();
    }

    /** How many of a batch's rows passed, however many that is. */
    static int count(Batch batch, Layout layout, List<BigInteger> sums) {
        int each = sums.size() / layout.outputs(), output = layout.mark() / N;
        int count = 0;
        for (BigInteger sum : sums.subList(output * each, output * each + (sets(batch, layout) <= each ? each : 1))) {
            for (int place = 0; place < layout.places(); place++) {
                count += passed(sum, layout, place);
            }
        }
        return count;
    }

    private static int sets(Batch batch, Layout layout) {
        return Math.ceilDiv(batch.rows(), layout.places());
    }

    private static int passed(BigInteger total, Layout layout, int place) {
        int from = layout.mark() % N + place * layout.span() + COUNT_BITS;
        return IntegerEncoding.field(total, from, COUNT_BITS, true).intValue();
    }

    /** The rows that passed. There must be no more than the batch has room for. */
    static Found find(Batch batch, Layout layout, List<BigInteger> sums) {
        int each = sums.size() / layout.outputs(), sets = sets(batch, layout), marked = layout.mark() / N;
        IntFunction<List<BigInteger>> of = output -> sums.subList(output * each, (output + 1) * each);
        List<Integer> found =
                sets <= each ? IntStream.range(0, sets).boxed().toList() : PowerSums.locate(of.apply(marked), sets);
        if (found.size() > each) {
            throw Values.damaged("power sums that no few rows give");
        }
        List<List<BigInteger>> byOutput = IntStream.range(0, layout.outputs())
                .mapToObj(output -> sets <= each ? of.apply(output) : PowerSums.solve(of.apply(output), found))
                .toList();
        List<BigInteger> totals = new ArrayList<>();
        List<Integer> rows = new ArrayList<>(), starts = new ArrayList<>();
        for (int i = 0; i < found.size(); i++) {
            for (int place = 0; place < layout.places(); place++) {
                if (passed(byOutput.get(marked).get(i), layout, place) != 0) {
                    rows.add(found.get(i) * layout.places() + place);
                    starts.add(totals.size() * N + place * layout.span());
                }
            }
            for (List<BigInteger> output : byOutput) {
                totals.add(output.get(i));
            }
        }
        if (rows.size() != count(batch, layout, sums) || rows.stream().anyMatch(row -> row >= batch.rows())) {
            throw Values.damaged("power sums that do not give the rows that they count");
        }
        List<Batch.Vector> columns = batch.columns().stream()
                .<Batch.Vector>map(column -> switch (column) {
                    case FewRows few
                    when few.layout().equals(layout) ->
                        new TotalFields(starts, few.fields().map());
                    case Batch.Clear clear ->
                        new Batch.Clear(rows.stream()
                                .<@Nullable Object>map(clear.values()::get)
                                .toList());
                    default -> throw Values.damaged("a small lookup with a column of another form");
                })
                .toList();
        return new Found(new Batch(batch.file(), rows.size(), columns, List.of()), totals);
    }

    void write(SectionWriter out) throws IOException {
        for (int number : List.of(layout.places(), layout.outputs(), layout.span(), layout.mark())) {
            out.writeInt(number);
        }
        TotalFieldsCodec.write(fields, out);
    }

    static FewRows read(int rows, int totals, SectionReader in) throws IOException {
        int places = in.readInt("the rows in a total", Math.ceilDiv(rows, PowerSums.MAX_TOTALS), N);
        int outputs = in.readInt("the totals of a row", 1, Math.min(totals, 1 << 16));
        Layout layout = new Layout(
                places,
                outputs,
                in.readInt("a row's bits", 1, N / places),
                in.readInt("a row's mark", 0, outputs * N - 1));
        if (totals % outputs != 0 || totals / outputs > 2 * QueryOptions.MOST_MAX_ROWS) {
            throw in.damaged("a small lookup has an impossible number of totals");
        }
        return new FewRows(layout, TotalFieldsCodec.read(1, outputs, in));
    }
}
