package dev.gyre.sql.csv;

import dev.gyre.container.IoConsumer;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that their source gives only once. The first visit keeps them in a {@link SealedSpool}. */
abstract class OnePassRows implements TypedRows {
    private @Nullable SealedSpool spool;
    private long rows;

    /** These columns of the next row, which has this number, or null after the last. */
    abstract @Nullable List<TypedValue> next(List<Integer> columns, long row) throws IOException;

    @Override
    public void forEach(List<Integer> columns, IoConsumer<List<TypedValue>> action) throws IOException {
        if (spool == null) {
            spool = new SealedSpool(stream -> {
                DataOutputStream out = new DataOutputStream(stream);
                for (List<TypedValue> row = next(columns, 1); row != null; row = next(columns, ++rows + 1)) {
                    for (TypedValue value : row) {
                        value.write(out);
                    }
                }
            });
        }
        try (DataInputStream in = new DataInputStream(spool.open())) {
            for (long done = 0; done < rows; done++) {
                List<TypedValue> row = new ArrayList<>();
                while (row.size() < columns.size()) {
                    row.add(TypedValue.read(in));
                }
                action.accept(row);
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (spool != null) {
            spool.close();
        }
    }
}
