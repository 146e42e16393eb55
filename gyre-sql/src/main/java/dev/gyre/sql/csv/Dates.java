package dev.gyre.sql.csv;

import dev.gyre.sql.CsvOptions.DateOrder;
import java.time.LocalDate;
import java.time.Month;
import java.time.YearMonth;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates as people write them: 2024-01-31, 31/01/2024, 1/31/24, 31.01.2024, 31-Jan-24, January 31, 2024. */
final class Dates {
    /** A year of two digits lies in the hundred years from this one. */
    static final int FIRST_SHORT_YEAR = 1950;

    private static final String MIDNIGHT = "(?:[ T](?:0?0:00(?::00(?:\\.0+)?)?Z?|12:00(?::00)? ?AM))?";
    private static final Pattern NUMERIC = Pattern.compile("(\\d{1,4})([-/.])(\\d{1,2})\\2(\\d{1,4})" + MIDNIGHT);
    private static final Pattern DAY_THEN_NAME = Pattern.compile(
            "(\\d{1,2})(?:st|nd|rd|th|\\.)?[- /]?([A-Za-z]{3,9})\\.?[- /,]{0,2}(\\d\\d|\\d{4})" + MIDNIGHT);
    private static final Pattern NAME_THEN_DAY =
            Pattern.compile("([A-Za-z]{3,9})\\.?[- /](\\d{1,2})(?:st|nd|rd|th)?[- /,]{1,2}(\\d\\d|\\d{4})" + MIDNIGHT);
    private static final Pattern TIME_OF_DAY = Pattern.compile(
            "(?i)(?:T|,? )\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?(?: ?[AP]M)?(?: ?(?:Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?))?$");
    private static final Pattern FULL_YEAR = Pattern.compile("\\d{4}");
    private static final LocalDate SPREADSHEET_EPOCH = LocalDate.of(1899, 12, 30);

    private Dates() {}

    /**
     * The day that a cell spells, or null. In a column {@code declared} as dates, 20240131 and a spreadsheet's serial
     * number 45322 are dates too, and any time of day is dropped.
     */
    static @Nullable LocalDate parse(String cell, DateOrder order, boolean declared) {
        return parseDay(declared ? withoutTime(cell) : cell, order, declared);
    }

    /** Whether a cell is a date with a time that is not midnight. */
    static boolean hasTimeOfDay(String cell) {
        String day = withoutTime(cell);
        return day.length() < cell.length()
                && Stream.of(DateOrder.values())
                        .anyMatch(order -> parseDay(day, order, false) != null && parseDay(cell, order, false) == null);
    }

    private static String withoutTime(String cell) {
        return cell.indexOf(':') < 0 ? cell : TIME_OF_DAY.matcher(cell).replaceFirst("");
    }

    private static @Nullable LocalDate parseDay(String cell, DateOrder order, boolean declared) {
        Matcher m = NUMERIC.matcher(cell);
        if (m.matches()) {
            String first = m.group(1);
            String last = m.group(4);
            int middle = Integer.parseInt(m.group(3));
            boolean version = m.group(2).equals(".") && m.end(4) < 8 && !declared;
            if (version) {
                return null;
            }
            if (first.length() > 2 || (order == DateOrder.YMD && last.length() <= 2)) {
                return day(first, middle, Integer.parseInt(last));
            }
            return switch (order) {
                case DMY -> day(last, middle, Integer.parseInt(first));
                case MDY -> day(last, Integer.parseInt(first), middle);
                case YMD -> null;
            };
        }
        if (m.usePattern(DAY_THEN_NAME).matches()) {
            return day(m.group(3), month(m.group(2)), Integer.parseInt(m.group(1)));
        }
        if (m.usePattern(NAME_THEN_DAY).matches()) {
            return day(m.group(3), month(m.group(1)), Integer.parseInt(m.group(2)));
        }
        if (declared && cell.matches("\\d{8}")) {
            return day(cell.substring(0, 4), Integer.parseInt(cell, 4, 6, 10), Integer.parseInt(cell, 6, 8, 10));
        }
        return declared && cell.matches("\\d{5}") ? SPREADSHEET_EPOCH.plusDays(Integer.parseInt(cell)) : null;
    }

    /** Whether a cell that spells a date leaves out the century. */
    static boolean hasShortYear(String cell) {
        return !FULL_YEAR.matcher(withoutTime(cell)).find();
    }

    private static @Nullable LocalDate day(String yearDigits, int month, int day) {
        int year = Integer.parseInt(yearDigits);
        if (yearDigits.length() == 2) {
            year = FIRST_SHORT_YEAR + Math.floorMod(year - FIRST_SHORT_YEAR, 100);
        } else if (yearDigits.length() != 4) {
            return null;
        }
        boolean exists = year >= 1
                && month >= 1
                && month <= 12
                && YearMonth.of(year, month).isValidDay(day);
        return exists ? LocalDate.of(year, month, day) : null;
    }

    /** The number of the month whose English name starts so, or 0. */
    private static int month(String name) {
        String start = name.toUpperCase(Locale.ROOT);
        for (Month month : Month.values()) {
            if (month.name().startsWith(start)) {
                return month.getValue();
            }
        }
        return 0;
    }
}
