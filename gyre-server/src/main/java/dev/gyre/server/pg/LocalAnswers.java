package dev.gyre.server.pg;

import dev.gyre.server.pg.PgAnswer.Field;
import dev.gyre.server.pg.catalog.CatalogQuery;
import dev.gyre.server.pg.catalog.PgRelation;
import dev.gyre.server.pg.catalog.PgType;
import dev.gyre.server.pg.catalog.SystemTables;
import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The answers that the proxy gives by itself. */
final class LocalAnswers {
    private LocalAnswers() {}

    /** A column has the type of its values, and is text if it has none. */
    static PgAnswer catalog(PgStatement statement, List<Cell> parameters, SystemTables tables) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Cell cell : parameters) {
            values.add(
                    switch (cell) {
                        case Cell.Null _ -> null;
                        case Cell.Int(BigInteger whole) when whole.bitLength() < Long.SIZE -> whole.longValue();
                        case Cell.Decimal(BigDecimal number) -> number;
                        case Cell.Bool(boolean truth) -> truth;
                        default -> cell.toString();
                    });
        }
        PgRelation result = new CatalogQuery(statement.tokens()).run(tables, values);
        List<Field> fields = IntStream.range(0, result.fields().size())
                .mapToObj(i -> {
                    List<PgType> types = result.rows().stream()
                            .flatMap(row -> Stream.ofNullable(row.get(i)))
                            .map(LocalAnswers::type)
                            .distinct()
                            .toList();
                    return new Field(result.fields().get(i).name(), types.size() == 1 ? types.getFirst() : PgType.TEXT);
                })
                .toList();
        return new Held(fields, result::rows, rows -> "SELECT " + rows);
    }

    static PgAnswer show(PgStatement statement, SystemTables tables) {
        String name = switch (statement.words(1, Integer.MAX_VALUE, " ")) {
            case "transaction isolation level" -> "transaction_isolation";
            case "time zone" -> "TimeZone";
            case "session authorization" -> "session_authorization";
            default -> statement.words(1, Integer.MAX_VALUE, "");
        };
        if (name.equals("all")) {
            return catalog(
                    PgStatement.split("SELECT name, setting FROM pg_settings").getFirst(), List.of(), tables);
        }
        return new Held(
                List.of(new Field(name, PgType.TEXT)),
                () -> List.of(Arrays.<@Nullable Object>asList(tables.setting(name))),
                _ -> "SHOW");
    }

    /** @param deallocate forgets the prepared statement of a name, or all */
    static PgAnswer command(PgStatement statement, PgSettings settings, Consumer<String> deallocate) {
        return new Held(List.of(), List::of, _ -> carryOut(statement, settings, deallocate));
    }

    private static String carryOut(PgStatement statement, PgSettings settings, Consumer<String> deallocate) {
        String verb = statement.word(0);
        int size = statement.tokens().size();
        switch (verb) {
            case "begin", "start" -> {
                settings.inTransaction = true;
                return verb.equals("begin") ? "BEGIN" : "START TRANSACTION";
            }
            case "commit", "end", "rollback", "abort" -> {
                settings.inTransaction &= statement.words(0, size, " ").matches(".* to .*|.* and chain");
                return verb.matches("commit|end") ? "COMMIT" : "ROLLBACK";
            }
            case "set" -> {
                int name = statement.word(1).matches("session|local") ? 2 : 1;
                IntStream.range(name, size)
                        .filter(i -> statement.word(i).matches("to|="))
                        .findFirst()
                        .ifPresent(sign ->
                                settings.set(statement.words(name, sign, ""), statement.words(sign + 1, size, "")));
            }
            case "reset" -> settings.reset(statement.words(1, size, ""));
            case "deallocate" -> deallocate.accept(statement.word(size - 1));
            case "discard" -> {
                settings.reset("all");
                deallocate.accept("all");
                return "DISCARD ALL";
            }
            default -> {}
        }
        return verb.toUpperCase(Locale.ROOT);
    }

    private static PgType type(Object value) {
        return switch (value) {
            case Boolean _ -> PgType.BOOL;
            case Long _ -> PgType.INT8;
            case BigDecimal _ -> PgType.NUMERIC;
            default -> PgType.TEXT;
        };
    }

    private static final class Held implements PgAnswer {
        private final List<Field> fields;
        private final Supplier<List<List<@Nullable Object>>> rows;
        private final Function<Long, String> completion;
        private int next;

        Held(List<Field> fields, Supplier<List<List<@Nullable Object>>> rows, Function<Long, String> completion) {
            this.fields = fields;
            this.rows = rows;
            this.completion = completion;
        }

        @Override
        public List<Field> fields() {
            return fields;
        }

        @Override
        public @Nullable List<@Nullable Object> next() {
            return next < rows.get().size() ? rows.get().get(next++) : null;
        }

        @Override
        public String complete(long rows) {
            return completion.apply(rows);
        }
    }
}
