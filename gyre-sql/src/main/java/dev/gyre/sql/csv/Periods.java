package dev.gyre.sql.csv;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The cells of one column that name a time, but no day: {@code 9:05}, {@code Jan 2024}, {@code Q1 2024}. No type holds
 * them, and as text they are in order only if all have one form that starts with the largest unit, as 09:05 does.
 */
final class Periods {
    private static final String MONTH =
            "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
                    + "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\.?";
    private static final String YEAR = "(?:19|20)\\d\\d";
    private static final String CLOCK = "\\d{1,3}:[0-5]\\d(?::[0-5]\\d)?(?:\\.\\d+)?";
    private static final Pattern LARGEST_FIRST = Pattern.compile(CLOCK + "|" + YEAR + "(?:[-/]|[- ]?[MW])\\d\\d?");
    private static final Pattern OTHER = Pattern.compile("(?i)(?:" + CLOCK + "|\\d\\d?)\\h?[ap]\\.?m\\.?"
            + "|" + MONTH + "[-/,' ]{0,2}\\d{1,4}|\\d{1,4}[-/ ]?" + MONTH
            + "|(?:(?:0?[1-9]|1[0-2])[-/]|(?:Q[1-4]|H[12])[-/ ])" + YEAR
            + "|\\p{L}{3} " + MONTH + " +\\d\\d? " + CLOCK + " .*");
    private static final int LONGEST = 40;

    private long count;
    private @Nullable String form;
    private Tally.@Nullable Example disorder;

    void add(long line, String cell) {
        if (cell.length() > LONGEST || !Numbers.hasDigit(cell)) {
            return;
        }
        boolean inOrder = LARGEST_FIRST.matcher(cell).matches();
        if (!inOrder && !OTHER.matcher(cell).matches()) {
            return;
        }
        count++;
        if (disorder == null) {
            // A fraction of a second sorts rightly whatever its length.
            String mine = cell.replaceAll("\\.\\d+$", "").replaceAll("\\d", "0");
            form = form == null ? mine : form;
            disorder = inOrder && form.equals(mine) ? null : new Tally.Example(line, cell);
        }
    }

    /** The first that text would put out of order, if most of a column's values are such cells. */
    Tally.@Nullable Example disorder(long values) {
        return 2 * count > values ? disorder : null;
    }
}
