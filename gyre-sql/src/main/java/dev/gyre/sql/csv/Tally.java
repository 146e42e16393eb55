package dev.gyre.sql.csv;

import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Times;
import java.math.BigDecimal;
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
    boolean hasNull;

    @Nullable
    Example firstFailure;

    /** Of numbers, or of days since 1970-01-01. */
    BigDecimal min = BigDecimal.ZERO;

    BigDecimal max = BigDecimal.ZERO;
    int scale;
    int leastScale = Integer.MAX_VALUE;

    /** The number with the most digits before or after its mark. */
    @Nullable
    Example longest;

    private int longestDigits = -1;

    /** The currency or percent sign of the numbers, or empty. */
    String unit = "";

    private boolean hasBareNumber;

    /** The first date with a time of day. */
    @Nullable
    Example timed;

    /** The first date that has an offset from UTC, and the first that has none. */
    @Nullable
    Example zoned;

    @Nullable
    Example unzoned;

    /** Of the dates with their times, in seconds since 1970. */
    BigDecimal earliest = BigDecimal.ZERO;

    BigDecimal latest = BigDecimal.ZERO;
    int secondPlaces;

    /** The last of the dates whose year has two digits, and that year. */
    @Nullable
    Example latestShort;

    int latestShortYear;

    Tally(Spelling spelling) {
        this.spelling = spelling;
    }

    /** Counts a cell, and returns its value if it has one under this spelling. */
    @Nullable
    Cell add(long line, String cell) {
        if (failed > PATIENCE && failed > fitted) {
            return null;
        }
        Spelling.Reading reading = spelling.read(cell);
        if (reading == null || !agreesInUnit(reading)) {
            firstFailure = failed++ == 0 ? new Example(line, cell) : firstFailure;
            return null;
        }
        fitted++;
        Dates.Day day = reading.day();
        hasNull |= reading.value() instanceof Cell.Null;
        if (reading.value() instanceof Cell.Decimal(BigDecimal number)) {
            include(number);
            int digits = Math.max(number.scale(), number.precision() - number.scale());
            if (digits > longestDigits) {
                longestDigits = digits;
                longest = new Example(line, cell);
            }
        } else if (day != null) {
            include(BigDecimal.valueOf(day.date().toEpochDay()));
            timed = timed == null && day.timed() ? new Example(line, cell) : timed;
            includeTime(day.moment(), line, cell);
            if (day.shortYear() && day.date().getYear() > latestShortYear) {
                latestShortYear = day.date().getYear();
                latestShort = new Example(line, cell);
            }
        }
        return reading.value();
    }

    /** Dollars and euros in one column do not add up, and 0.5 beside 9.5% may be a half or half a percent. */
    private boolean agreesInUnit(Spelling.Reading reading) {
        if (!(reading.value() instanceof Cell.Decimal(BigDecimal number))) {
            return true;
        }
        if (reading.unit().isEmpty()) {
            hasBareNumber |= number.signum() != 0;
            return number.signum() == 0 || !unit.equals("%");
        }
        unit = unit.isEmpty() ? reading.unit() : unit;
        return unit.equals(reading.unit()) && !(hasBareNumber && unit.equals("%"));
    }

    private void include(BigDecimal value) {
        min = min.min(value);
        max = max.max(value);
        scale = Math.max(scale, value.scale());
        leastScale = Math.min(leastScale, value.scale());
    }

    private void includeTime(Times.Moment moment, long line, String cell) {
        zoned = zoned == null && moment.offset() != null ? new Example(line, cell) : zoned;
        unzoned = unzoned == null && moment.offset() == null ? new Example(line, cell) : unzoned;
        BigDecimal seconds = Times.seconds(moment.instant());
        earliest = earliest.min(seconds);
        latest = latest.max(seconds);
        secondPlaces = Math.max(secondPlaces, seconds.scale());
    }
}
