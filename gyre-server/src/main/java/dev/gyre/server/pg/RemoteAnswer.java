package dev.gyre.server.pg;

import dev.gyre.Progress;
import dev.gyre.server.client.FetchedResult;
import dev.gyre.server.client.KeyHolder;
import dev.gyre.server.pg.catalog.PgType;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Cursor;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The answer to a query on encrypted tables. It is prepared when it is made, and sent at most once. */
final class RemoteAnswer implements PgAnswer {
    private final KeyHolder holder;
    private final KeyHolder.Request request;
    private @Nullable FetchedResult result;
    private @Nullable Cursor cursor;

    RemoteAnswer(KeyHolder holder, String sql, List<Cell> parameters) throws IOException {
        this.holder = holder;
        request = holder.prepare(sql, parameters);
    }

    @Override
    public List<Field> fields() {
        List<Cursor.Heading> columns = request.outline().columns();
        return IntStream.range(0, columns.size())
                .mapToObj(i -> new Field(
                        columns.get(i).name(),
                        PgType.of(columns.get(i).type(), request.outline().bits(i))))
                .toList();
    }

    @Override
    public boolean isInteger(int column) {
        return request.outline().columns().get(column).type() == Cursor.Type.INTEGER;
    }

    @Override
    public List<String> fetch(Progress progress) throws IOException {
        if (result != null) {
            return List.of();
        }
        result = holder.send(request, progress);
        return result.notes();
    }

    @Override
    public @Nullable List<@Nullable Object> next() throws IOException {
        if (cursor == null) {
            cursor = holder.decrypt(request, Objects.requireNonNull(result));
        }
        if (!cursor.next()) {
            return null;
        }
        List<@Nullable Object> row = new ArrayList<>();
        for (int i = 0; i < cursor.columns().size(); i++) {
            String text = cursor.getString(i);
            row.add(
                    text == null
                            ? null
                            : switch (cursor.columns().get(i).type()) {
                                case BOOLEAN -> cursor.getBoolean(i);
                                case DATE -> cursor.getDate(i);
                                case TIMESTAMP ->
                                    PgCodec.Timed.of(Objects.requireNonNull(cursor.getTimestamp(i)), text);
                                case TIMESTAMPTZ ->
                                    PgCodec.Timed.of(
                                            LocalDateTime.ofInstant(
                                                    Objects.requireNonNull(cursor.getInstant(i)), ZoneOffset.UTC),
                                            text);
                                case INTERVAL -> new PgCodec.Timed(Objects.requireNonNull(cursor.getDuration(i)), text);
                                default -> text;
                            });
        }
        return row;
    }

    @Override
    public void close() throws IOException {
        try (FetchedResult _ = result;
                Cursor _ = cursor) {
            cursor = null;
        }
    }
}
