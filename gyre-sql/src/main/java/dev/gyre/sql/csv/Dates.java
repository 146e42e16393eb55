package dev.gyre.sql.csv;

import dev.gyre.sql.CsvOptions.DateOrder;
import dev.gyre.sql.table.Times;
import java.text.Format;
import java.text.ParsePosition;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates as people write them: 2024-01-31, 31/01/2024, 1/31/24, 31.01.2024, 31-Jan-24, January 31, 2024. */
final class Dates {
    /** A year of two digits lies in the hundred years from this one, unless the user names another. */
    static final int FIRST_YEAR = 1950;

    /**
     * What a cell spells.
     *
     * @param shortYear whether the century was left out
     */
    record Day(Times.Moment moment, boolean shortYear) {
        LocalDate date() {
            return moment.local().toLocalDate();
        }

        /** Whether a time of day other than midnight follows the date. */
        boolean timed() {
            return !moment.local().toLocalTime().equals(LocalTime.MIDNIGHT);
        }
    }

    private record Form(Format format, boolean shortYear) {}

    private static final String ORDINAL = "['st']['nd']['rd']['th']";
    private static final String GAP = "[.][,][-][/][ ]";
    private static final String WEEKDAY = "[EEEE[,] ][EEE[,] ]";
    private static final Format YEAR_FIRST =
            DateTimeFormatter.ofPattern("uu/MM/dd", Locale.US).toFormat();
    private static final Pattern SERIAL = Pattern.compile("\\d{5}");
    private static final Pattern SPAN = Pattern.compile(" (\\d\\d?)[:.]\\d\\d ?-(\\d\\d)(?::\\d\\d)?$");
    private static final LocalDate SPREADSHEET_EPOCH = LocalDate.of(1899, 12, 30);

    /** A column repeats few dates many times, and a formatter is slow. */
    private static final int REMEMBERED = 1 << 14;

    private final List<Form> forms = new ArrayList<>();
    private final Map<String, Day> known = new HashMap<>();
    private final boolean declared;

    /** In a column {@code declared} as dates, 20240131 and a spreadsheet's serial number 45322 are dates too. */
    Dates(DateOrder order, int firstYear, boolean declared) {
        this.declared = declared;
        // The year stands at the underscore.
        List<String> patterns = new ArrayList<>();
        for (String mark : List.of("-", "/", ".[ ]")) {
            String ordered = switch (order) {
                case DMY -> "d-M-_";
                case MDY -> "M-d-_";
                case YMD -> "_-M-d";
            };
            forms.add(form("_-M-d".replace("-", mark), null));
            patterns.add(ordered.replace("-", mark));
        }
        patterns.add(WEEKDAY + "d" + ORDINAL + GAP + "[MMMM][MMM['t']]" + GAP + "_");
        patterns.add(WEEKDAY + "[MMMM][MMM['t']]" + GAP + "d" + ORDINAL + "[,][-][/][ ]_");
        for (String pattern : patterns) {
            forms.add(form(pattern, null));
            forms.add(form(pattern, firstYear));
        }
        forms.add(form("_-MMM-d", null));
        forms.add(form("_'年'M'月'd'日'", null));
        if (declared) {
            forms.add(form("_MMdd", null));
        }
    }

    /** A year has two digits if {@code firstYear} is given, and else four. Any time of day may follow the date. */
    private static Form form(String pattern, @Nullable Integer firstYear) {
        int year = pattern.indexOf('_');
        DateTimeFormatterBuilder form =
                new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern.substring(0, year));
        if (firstYear == null) {
            form.appendValue(ChronoField.YEAR, 4);
        } else {
            form.appendValueReduced(ChronoField.YEAR, 2, 2, firstYear);
        }
        form.appendPattern(pattern.substring(year + 1));
        // Points in a time need a space before it, or the address 10.1.201.15 would be one.
        for (String time : List.of("['T'][,][ ]['at ']_:mm[:ss", " _.mm[.ss", ":_:mm[:ss")) {
            for (String hour : List.of("h", "H")) {
                form.appendPattern("[" + time.replace("_", hour) + "[")
                        .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
                        .appendPattern(hour.equals("h") ? "]][ ][\u202f]a]" : "]][ ][XXX][XX][X]['UTC']['GMT']]");
            }
        }
        return new Form(
                form.toFormatter(Locale.US)
                        .withResolverStyle(ResolverStyle.STRICT)
                        .toFormat(),
                firstYear != null);
    }

    /** The day that a cell spells, or null. */
    @Nullable
    Day parse(String cell) {
        if (declared && cell.length() == 5 && SERIAL.matcher(cell).matches()) {
            return new Day(
                    new Times.Moment(
                            SPREADSHEET_EPOCH.plusDays(Integer.parseInt(cell)).atStartOfDay(), null),
                    false);
        }
        Day day = known.get(cell);
        if (day == null && (declared || couldBeDate(cell))) {
            day = parseAnew(cell);
            if (day != null && known.size() < REMEMBERED) {
                known.put(cell, day);
            }
        }
        return day;
    }

    /** Whether a cell such as 24/01/15 is also a day of this century that is past, if its year is taken to come first. */
    static boolean couldStartWithYear(String cell) {
        return YEAR_FIRST.parseObject(cell.replace('-', '/'), new ParsePosition(0)) instanceof TemporalAccessor day
                && cell.length() >= 8
                && (cell.length() == 8 || !Numbers.isDigit(cell.charAt(8)))
                && day.get(ChronoField.YEAR) <= thisYear();
    }

    /** Whether what would be a cell's offset from UTC could be a later time of its day. */
    static boolean couldEndInSpan(String cell) {
        Matcher span = SPAN.matcher(cell);
        return span.find() && Integer.parseInt(span.group(1)) <= Integer.parseInt(span.group(2));
    }

    static int thisYear() {
        return Year.now(ZoneId.systemDefault()).getValue();
    }

    /** A quick test that most other cells fail. One such as 1.2.10 is more likely a version. */
    static boolean couldBeDate(String cell) {
        int runsOfDigits = 0;
        int others = 0;
        for (int i = 0; i < cell.length() && cell.length() < 50; i++) {
            if (!Numbers.isDigit(cell.charAt(i))) {
                others++;
            } else if (i == 0 || !Numbers.isDigit(cell.charAt(i - 1))) {
                runsOfDigits++;
            }
        }
        return runsOfDigits > 1 && others > 1 && cell.length() >= (cell.indexOf('.') < 0 ? 6 : 8);
    }

    private @Nullable Day parseAnew(String cell) {
        for (Form form : forms) {
            ParsePosition end = new ParsePosition(0);
            if (form.format.parseObject(cell, end) instanceof TemporalAccessor parsed
                    && end.getIndex() == cell.length()
                    && parsed.isSupported(ChronoField.EPOCH_DAY)
                    && parsed.get(ChronoField.YEAR) > 0) {
                Times.Moment moment = Times.moment(parsed);
                String upper = cell.toUpperCase(Locale.ROOT);
                boolean utc = moment.offset() == null && (upper.endsWith("UTC") || upper.endsWith("GMT"));
                return new Day(utc ? new Times.Moment(moment.local(), ZoneOffset.UTC) : moment, form.shortYear);
            }
        }
        return null;
    }
}
