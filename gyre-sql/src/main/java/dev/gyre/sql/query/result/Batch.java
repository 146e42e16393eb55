package dev.gyre.sql.query.result;

import dev.gyre.Ciphertext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of the server's result, column by column.
 *
 * @param file the table's file whose dictionaries its codes belong to; 0 if it holds no codes
 */
public record Batch(int file, int rows, List<Vector> columns) {
    /** The most rows in a batch. */
    public static final int MAX_ROWS = 65_536;

    public sealed interface Vector {}

    public record Secret(Ciphertext values) implements Vector {}

    /** What the server knows anyway: clear columns, and the key that each group stands for. */
    public record Clear(List<@Nullable Object> values) implements Vector {}

    public Ciphertext secret(int column) {
        return ((Secret) columns.get(column)).values();
    }

    public List<@Nullable Object> clear(int column) {
        return ((Clear) columns.get(column)).values();
    }

    /** Rows {@code from} to {@code to}, exclusive. */
    public Batch slice(int from, int to) {
        return new Batch(
                file,
                to - from,
                columns.stream()
                        .<Vector>map(column -> switch (column) {
                            case Secret secret -> new Secret(secret.values().slice(from, to));
                            case Clear clear -> new Clear(clear.values().subList(from, to));
                        })
                        .toList());
    }

    public Batch mapSecrets(UnaryOperator<Ciphertext> change) {
        return new Batch(
                file,
                rows,
                columns.stream()
                        .map(column ->
                                column instanceof Secret(Ciphertext values) ? new Secret(change.apply(values)) : column)
                        .toList());
    }

    /** The same rows in fewer batches: neighbours of one file become one, as far as {@link #MAX_ROWS} allows. */
    public static List<Batch> join(List<Batch> batches) {
        List<Batch> joined = new ArrayList<>();
        for (int start = 0, end = 0; start < batches.size(); start = end) {
            int file = batches.get(start).file;
            for (int rows = 0;
                    end < batches.size() && batches.get(end).file == file && rows + batches.get(end).rows <= MAX_ROWS;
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
                        .toList());
    }

    private static Vector concat(List<Batch> batches, int column) {
        if (batches.getFirst().columns.get(column) instanceof Secret) {
            return new Secret(Ciphertext.concat(
                    batches.stream().map(batch -> batch.secret(column)).toList()));
        }
        List<@Nullable Object> values = new ArrayList<>();
        batches.forEach(batch -> values.addAll(batch.clear(column)));
        return new Clear(values);
    }
}
