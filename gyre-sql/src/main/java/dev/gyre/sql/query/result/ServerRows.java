package dev.gyre.sql.query.result;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.client.RowStream;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.table.SealedDictionary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows that the server computed, decrypted a batch at a time, and with their codes turned into text. */
final class ServerRows implements RowStream {
    private final ResultReader.Reading reader;
    private final ResultKey key;
    private final Map<SealedDictionary, List<String>> opened = new HashMap<>();
    private Iterator<List<@Nullable Object>> rows = Collections.emptyIterator();

    ServerRows(ResultReader.Reading reader, ResultKey key) {
        this.reader = reader;
        this.key = key;
    }

    @Override
    public @Nullable List<@Nullable Object> next() {
        if (!rows.hasNext()) {
            try {
                rows = (reader.roles.isEmpty() ? nextBatch() : allGroups()).iterator();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return rows.hasNext() ? rows.next() : null;
    }

    private List<List<@Nullable Object>> nextBatch() throws IOException {
        for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
            List<List<@Nullable Object>> some = decrypt(batch.get());
            if (!some.isEmpty()) {
                return some;
            }
        }
        return List.of();
    }

    /** Reads the whole part, and refuses it if more rows passed than a small lookup has room for. */
    void requireRoom(int maxRows) throws IOException {
        long passed = 0;
        for (Optional<Batch> next = reader.next(); next.isPresent(); next = reader.next()) {
            Batch batch = next.get();
            passed += FewRows.layoutOf(batch)
                    .map(layout -> FewRows.count(batch, layout, totals(batch)))
                    .orElse(batch.rows());
        }
        if (passed > maxRows) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    passed + " rows pass, and the query was prepared with room for " + maxRows
                            + ", so none is given. Prepare it with more room, or a narrower WHERE; the server may guess from a second request why it came");
        }
    }

    private List<BigInteger> totals(Batch batch) {
        return batch.totals().stream().map(key::total).toList();
    }

    /** Puts each group together from all the batches that have some of it. */
    private Collection<List<@Nullable Object>> allGroups() throws IOException {
        List<ColumnRole> roles = reader.roles;
        Map<List<@Nullable Object>, List<@Nullable Object>> groups = new LinkedHashMap<>();
        for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
            for (List<@Nullable Object> row : decrypt(batch.get())) {
                List<@Nullable Object> keys =
                        new ArrayList<>(List.of(batch.get().file()));
                IntStream.range(0, roles.size())
                        .filter(i -> roles.get(i) == ColumnRole.KEY)
                        .forEach(i -> keys.add(row.get(i)));
                List<@Nullable Object> earlier = groups.putIfAbsent(keys, row);
                for (int i = 0; earlier != null && i < roles.size(); i++) {
                    earlier.set(i, roles.get(i).combine(earlier.get(i), row.get(i)));
                }
            }
        }
        return groups.values();
    }

    private List<List<@Nullable Object>> decrypt(Batch batch) {
        Optional<FewRows.Found> few = FewRows.layoutOf(batch).map(layout -> FewRows.find(batch, layout, totals(batch)));
        return few.isPresent() ? decrypt(few.get().batch(), few.get().totals()) : decrypt(batch, totals(batch));
    }

    private List<List<@Nullable Object>> decrypt(Batch batch, List<BigInteger> totals) {
        opened.keySet().retainAll(reader.dictionaries().values());
        List<List<@Nullable Object>> decrypted = new ArrayList<>();
        while (decrypted.size() < batch.rows()) {
            decrypted.add(new ArrayList<>(batch.columns().size()));
        }
        for (int column = 0; column < batch.columns().size(); column++) {
            TextDomain domain = reader.plan.domains().get(column);
            List<?> values = decrypt(batch.columns().get(column), batch.rows(), totals);
            for (int row = 0; row < batch.rows(); row++) {
                Object value = values.get(row);
                decrypted
                        .get(row)
                        .add(domain == null || value == null ? value : domain.text(Values.number(value), this::words));
            }
        }
        return decrypted;
    }

    private List<?> decrypt(Batch.Vector vector, int rows, List<BigInteger> totals) {
        return switch (vector) {
            case Batch.Clear clear -> clear.values();
            case Batch.Secret secret -> key.values(secret.values());
            case TotalFields fields -> fields.values(totals, this::words);
            case FewRows _ -> throw new IllegalStateException("the rows that passed are found first");
            case Batch.Absent _ -> Collections.nCopies(rows, null);
        };
    }

    private List<String> words(int column) {
        SealedDictionary sealed = reader.dictionaries().get(column);
        if (sealed == null) {
            throw new GyreException(
                    ErrorCode.DAMAGED_FILE, "the result is damaged: it lacks a dictionary that it needs");
        }
        return opened.computeIfAbsent(sealed, key::words);
    }
}
