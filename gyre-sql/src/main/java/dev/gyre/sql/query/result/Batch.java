package dev.gyre.sql.query.result;

import dev.gyre.Ciphertext;
import dev.gyre.tfhe.scan.Total;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of the server's result, column by column.
 *
 * @param file the table's file whose dictionaries its codes belong to; 0 if it holds no codes
 * @param totals a scan's, in which the columns that are {@link TotalFields} lie
 */
public record Batch(int file, int rows, List<Vector> columns, List<Total> totals) {
    /** The rows that a batch of blocks keeps within. */
    public static final int USUAL_ROWS = 65_536;

    /** The most rows in any batch. */
    public static final int MAX_ROWS = 1 << 22;

    /** An aggregate that another batch has for these groups. */
    public static final Vector ABSENT = new Absent();

    /** Takes batches, one at a time. */
    public interface Sink {
        void accept(Batch batch) throws IOException;
    }

    /** Gives batches, in order. */
    public interface Source {
        void forEach(Sink sink) throws IOException;
    }

    public sealed interface Vector permits Secret, Clear, TotalFields, FewRows, Absent {}

    record Absent() implements Vector {}

    public record Secret(Ciphertext values) implements Vector {}

    /** What the server knows anyway: clear columns, and the key that each group stands for. */
    public record Clear(List<@Nullable Object> values) implements Vector {}

    public Ciphertext secret(int column) {
        return ((Secret) columns.get(column)).values();
    }

    public List<@Nullable Object> clear(int column) {
        return ((Clear) columns.get(column)).values();
    }

    public boolean hasFields() {
        return columns.stream().anyMatch(TotalFields.class::isInstance);
    }

    /** Rows {@code from} to {@code to}, exclusive, of a batch that has no totals. */
    public Batch slice(int from, int to) {
        return new Batch(
                file,
                to - from,
                columns.stream()
                        .<Vector>map(column -> switch (column) {
                            case Secret secret -> new Secret(secret.values().slice(from, to));
                            case Clear clear -> new Clear(clear.values().subList(from, to));
                            default -> column;
                        })
                        .toList(),
                totals);
    }

    public Batch mapSecrets(UnaryOperator<Ciphertext> change) {
        return new Batch(
                file,
                rows,
                columns.stream()
                        .map(column ->
                                column instanceof Secret(Ciphertext values) ? new Secret(change.apply(values)) : column)
                        .toList(),
                totals);
    }

    /** The same rows in fewer batches: neighbours of one file become one, as far as {@link #USUAL_ROWS} allows. None may have totals. */
    public static List<Batch> join(List<Batch> batches) {
        List<Batch> joined = new ArrayList<>();
        for (int start = 0, end = 0; start < batches.size(); start = end) {
            int file = batches.get(start).file;
            for (int rows = 0;
                    end < batches.size() && batches.get(end).file == file && rows + batches.get(end).rows <= USUAL_ROWS;
                    end++) {
                rows += batches.get(end).rows;
            }
            joined.add(concat(batches.subList(start, end)));
        }
        return joined;
    }

    private static Batch concat(List<Batch> batches) {
        Batch first = batches.getFirst();
        return new Batch(
                first.file,
                batches.stream().mapToInt(Batch::rows).sum(),
                IntStream.range(0, first.columns.size())
                        .mapToObj(column -> concat(batches, column))
                        .toList(),
                List.of());
    }

    private static Vector concat(List<Batch> batches, int column) {
        if (batches.getFirst().columns.get(column) instanceof Absent) {
            return ABSENT;
        }
        if (batches.getFirst().columns.get(column) instanceof Secret) {
            return new Secret(Ciphertext.concat(
                    batches.stream().map(batch -> batch.secret(column)).toList()));
        }
        List<@Nullable Object> values = new ArrayList<>();
        batches.forEach(batch -> values.addAll(batch.clear(column)));
        return new Clear(values);
    }
}
