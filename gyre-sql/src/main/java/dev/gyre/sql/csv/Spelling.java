package dev.gyre.sql.csv;

import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.CsvOptions.DateOrder;
import dev.gyre.sql.CsvOptions.DecimalMark;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One way in which a whole column may write its values. */
sealed interface Spelling {
    /**
     * What a cell spells. Numbers are decimals.
     *
     * @param unit the currency or percent sign of a number, or empty
     * @param day more about a date
     */
    record Reading(Cell value, String unit, Dates.@Nullable Day day) {}

    /** Reads a cell without padding; null if it is not spelled this way. */
    @Nullable
    Reading read(String cell);

    /** The decimal mark or the order of a date, which the columns of one file are taken to share. */
    Enum<?> convention();

    /** What a cell should have been, for a message. */
    String expected();

    /** Gives the spellings that a column of each kind may have; those of an undeclared column are under null. */
    static Function<@Nullable TypeKind, List<Spelling>> candidates(CsvOptions options) {
        Map<Optional<TypeKind>, List<Spelling>> made = new HashMap<>();
        return kind -> made.computeIfAbsent(Optional.ofNullable(kind), _ -> candidates(kind, options));
    }

    private static List<Spelling> candidates(@Nullable TypeKind kind, CsvOptions options) {
        boolean declared = kind != null;
        Stream<Spelling> numbers = options.decimalMark()
                .map(Stream::of)
                .orElse(Stream.of(DecimalMark.POINT, DecimalMark.COMMA))
                .map(mark -> Numeric.of(mark, declared, options.nullMarkers()));
        int firstYear = options.firstYear().orElse(Dates.FIRST_YEAR);
        Stream<Spelling> dates = options.dateOrder()
                .map(Stream::of)
                .orElse(Stream.of(DateOrder.DMY, DateOrder.MDY))
                .map(order -> new Dated(order, new Dates(order, firstYear, declared)));
        return switch (kind) {
            case null ->
                Stream.concat(Stream.concat(numbers, dates), Stream.of(new Truth(false)))
                        .toList();
            case INTEGER, DECIMAL -> numbers.toList();
            case DATE, TIMESTAMP, TIMESTAMPTZ -> dates.toList();
            case BOOLEAN -> List.of(new Truth(true));
            case TEXT -> List.of();
        };
    }

    /** Numbers. Those in {@code nulls} stand for NULL, however many places they are written with */
    record Numeric(DecimalMark convention, boolean declared, Set<BigDecimal> nulls) implements Spelling {
        static Numeric of(DecimalMark mark, boolean declared, Set<String> nullMarkers) {
            Set<BigDecimal> nulls = new TreeSet<>();
            for (String marker : nullMarkers) {
                Numbers.Amount amount = Numbers.parse(marker, mark, false);
                Optional.ofNullable(amount == null ? Numbers.parse(marker, false) : amount.value())
                        .ifPresent(nulls::add);
            }
            return new Numeric(mark, declared, nulls);
        }

        @Override
        public @Nullable Reading read(String cell) {
            Numbers.Amount amount = Numbers.parse(cell, convention, declared);
            if (amount == null) {
                return null;
            }
            Cell value = nulls.contains(amount.value()) ? Cell.NULL : new Cell.Decimal(amount.value());
            return new Reading(value, amount.unit(), null);
        }

        @Override
        public String expected() {
            return "a number";
        }
    }

    record Dated(DateOrder convention, Dates dates) implements Spelling {
        @Override
        public @Nullable Reading read(String cell) {
            Dates.Day day = dates.parse(cell);
            return day == null ? null : new Reading(new Cell.Date(day.date()), "", day);
        }

        @Override
        public String expected() {
            return "a date";
        }
    }

    /** Single letters are as often codes (F for female), so they count only in a declared column. */
    record Truth(boolean declared) implements Spelling {
        private static final Reading TRUE = new Reading(new Cell.Bool(true), "", null);
        private static final Reading FALSE = new Reading(new Cell.Bool(false), "", null);

        @Override
        public @Nullable Reading read(String cell) {
            return switch (cell.toLowerCase(Locale.ROOT)) {
                case "true", "yes" -> TRUE;
                case "false", "no" -> FALSE;
                case "t", "y", "1" -> declared ? TRUE : null;
                case "f", "n", "0" -> declared ? FALSE : null;
                default -> null;
            };
        }

        @Override
        public TypeKind convention() {
            return TypeKind.BOOLEAN;
        }

        @Override
        public String expected() {
            return "true or false";
        }
    }
}
