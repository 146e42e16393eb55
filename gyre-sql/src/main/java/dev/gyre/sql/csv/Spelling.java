package dev.gyre.sql.csv;

import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.CsvOptions.DateOrder;
import dev.gyre.sql.CsvOptions.DecimalMark;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One way in which a whole column may write its values. */
sealed interface Spelling {
    /** The value of a trimmed cell, or null if it is not spelled this way. Numbers are decimals. */
    @Nullable
    Cell read(String cell, boolean declared);

    /** What a cell should have been, for a message. */
    String expected();

    /** The spellings that a column of this kind, or of any kind, may have. */
    static List<Spelling> candidates(@Nullable Kind kind, CsvOptions options) {
        Stream<Spelling> numbers = options.decimalMark()
                .map(Stream::of)
                .orElse(Stream.of(DecimalMark.POINT, DecimalMark.COMMA))
                .map(Numeric::new);
        Stream<Spelling> dates = options.dateOrder()
                .map(Stream::of)
                .orElse(Stream.of(DateOrder.DMY, DateOrder.MDY))
                .map(Dated::new);
        return switch (kind) {
            case null ->
                Stream.concat(Stream.concat(numbers, dates), Stream.of(new Truth()))
                        .toList();
            case INTEGER, DECIMAL -> numbers.toList();
            case DATE -> dates.toList();
            case BOOLEAN -> List.of(new Truth());
            case TEXT -> List.of();
        };
    }

    record Numeric(DecimalMark mark) implements Spelling {
        @Override
        public @Nullable Cell read(String cell, boolean declared) {
            BigDecimal value = Numbers.parse(cell, mark, declared);
            return value == null ? null : new Cell.Decimal(value);
        }

        @Override
        public String expected() {
            return "a number";
        }
    }

    record Dated(DateOrder order) implements Spelling {
        @Override
        public @Nullable Cell read(String cell, boolean declared) {
            LocalDate value = Dates.parse(cell, order, declared);
            return value == null ? null : new Cell.Date(value);
        }

        @Override
        public String expected() {
            return "a date";
        }
    }

    /** Single letters are as often codes (F for female), so they count only in a declared column. */
    record Truth() implements Spelling {
        @Override
        public @Nullable Cell read(String cell, boolean declared) {
            return switch (cell.toLowerCase(Locale.ROOT)) {
                case "true", "yes" -> new Cell.Bool(true);
                case "false", "no" -> new Cell.Bool(false);
                case "t", "y", "1" -> declared ? new Cell.Bool(true) : null;
                case "f", "n", "0" -> declared ? new Cell.Bool(false) : null;
                default -> null;
            };
        }

        @Override
        public String expected() {
            return "true or false";
        }
    }
}
