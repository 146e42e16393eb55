package dev.gyre.sql.csv;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a cell looks like to a person, whether or not it can be read as a value. */
enum CellShape {
    /** A number, perhaps with something beside it: {@code 12}, {@code <4.0}, {@code 9.00 DR}, {@code 1010 p}. */
    NUMBER,
    /** A date, perhaps one that does not exist, and perhaps with a time. */
    DATE,
    /** Digits that stand for no amount: {@code 007}, {@code +4712345678}. */
    CODE,
    /** What files have for "no value": nothing, {@code NA}, {@code .}, {@code :}, {@code #DIV/0!}. */
    GAP,
    WORD;

    private static final int LONGEST = 120;
    private static final Pattern CODED = Pattern.compile("0\\d+|\\+\\d{7,15}");
    private static final Pattern ERROR = Pattern.compile("#[A-Z/0]+[!?]|[-+]Inf|[-+]inf|-?Infinity");
    private static final Pattern UNIT = Pattern.compile("[(\\[]?(?:[%‰°]|\\p{Sc}(?: ?'?000)?)[)\\]]?");
    private static final String MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}";
    private static final Pattern DATED = Pattern.compile("(?:[A-Z][a-z]{2,8},? )?(?:"
            + "\\d{4}[-/.年]\\d\\d?[-/.月]\\d\\d?日?|\\d\\d?[-/]\\d\\d?[-/]\\d\\d(?:\\d\\d)?|\\d\\d?\\.\\d\\d?\\.\\d{4}|\\d\\d\\.\\d\\d\\.\\d\\d"
            + "|\\d\\d?(?:\\W{0,2}|\\w\\w )" + MONTH + "\\W{0,2}\\d{2,4}|" + MONTH
            + "\\W{1,2}\\d\\d?\\w{0,2}\\W{1,2}\\d{2,4}"
            + "|\\d\\d?(?:\\. | de )\\p{L}{3,10}\\.? (?:de )?\\d{4}"
            + ")(?:(?:[T,: ]+|,? at )\\d\\d?:.*| \\d\\d?\\.\\d\\d\\b.*)?");
    private static final Pattern DRESSED = Pattern.compile(
            "(?<before>[<>≤≥~≈±=]{1,2} ?|[A-Z]{1,3} ?(?=[\\d, ]+[.,]\\d\\d$))?(?<number>.*?\\d\\p{Sc}?%?)"
                    + "(?<after>\\.| ?± ?[\\d.,]+|[*†‡+]{1,3}| ?[(\\[]\\p{L}[)\\]]|\\h(?:\\p{Ll}{4,10}|[\\p{L}°/²³]{1,5})"
                    + "|(?<=[.,]\\d{1,3})\\p{L}{1,2}|(?!st|nd|rd|th)[\\p{Ll}°][\\p{L}/²³]{0,3}|[KM])?");

    /** The shape of a cell without padding. */
    static CellShape of(String cell) {
        if (Cells.isMissing(cell) || (cell.length() < 10 && ERROR.matcher(cell).matches())) {
            return GAP;
        }
        if (cell.length() < 9 && UNIT.matcher(cell).matches()) {
            return WORD;
        }
        if (!Numbers.hasDigit(cell)) {
            return cell.length() <= 4 && cell.chars().noneMatch(Character::isLetter) ? GAP : WORD;
        }
        if (cell.length() > LONGEST) {
            return WORD;
        }
        if (CODED.matcher(cell).matches()) {
            return CODE;
        }
        if (Numbers.parse(cell, true) != null) {
            return NUMBER;
        }
        if (DATED.matcher(cell).matches()) {
            return DATE;
        }
        Matcher dressed = DRESSED.matcher(cell);
        return dressed.matches() && Numbers.parse(dressed.group("number"), false) != null ? NUMBER : WORD;
    }

    /** Whether a cell of this shape belongs in a row of data, and not among names or labels. */
    boolean isValue() {
        return this != GAP && this != WORD;
    }
}
