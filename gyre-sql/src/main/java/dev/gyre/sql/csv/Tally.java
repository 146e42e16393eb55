package dev.gyre.sql.csv;

import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** How a column's cells have fared under one spelling, and the range of their values. */
final class Tally {
    /** A cell and its line. */
    record Example(long line, String cell) {}

    /** After so many cells, a spelling that fits the lesser part is not worth trying further. */
    private static final int PATIENCE = 64;

    final Spelling spelling;
    long fitted;
    long failed;

    @Nullable
    Example firstFailure;

    BigDecimal min = BigDecimal.ZERO;
    BigDecimal max = BigDecimal.ZERO;
    int scale;
    int currency;
    boolean shortYears;
    boolean timesOfDay;

    Tally(Spelling spelling) {
        this.spelling = spelling;
    }

    /** Counts a cell, and returns its value if it has one under this spelling. */
    @Nullable
    Cell add(long line, String cell, boolean declared) {
        if (failed > PATIENCE && failed > fitted) {
            return null;
        }
        Cell value = spelling.read(cell, declared);
        if (value == null || !hasSameCurrency(cell)) {
            firstFailure = failed++ == 0 ? new Example(line, cell) : firstFailure;
            return null;
        }
        fitted++;
        if (value instanceof Cell.Decimal(BigDecimal number)) {
            include(number);
        } else if (value instanceof Cell.Date(LocalDate day)) {
            include(BigDecimal.valueOf(day.toEpochDay()));
            shortYears = shortYears || Dates.hasShortYear(cell);
            timesOfDay = timesOfDay || (declared && Dates.hasTimeOfDay(cell));
        }
        return value;
    }

    /** Dollars and euros in one column do not add up. */
    private boolean hasSameCurrency(String cell) {
        int symbol = Numbers.currency(cell);
        currency = currency == 0 ? symbol : currency;
        return symbol == 0 || symbol == currency;
    }

    private void include(BigDecimal value) {
        min = min.min(value);
        max = max.max(value);
        scale = Math.max(scale, value.scale());
    }
}
