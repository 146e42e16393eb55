package dev.gyre.sql.csv;

import dev.gyre.sql.CsvOptions.DecimalMark;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers as spreadsheets write them: 1,234.50, 1.234,50, 1 234, (900), 900-, $12, 1.2E+05. */
final class Numbers {
    private static final String CURRENCIES = "$€£¥₹";
    private static final int LONGEST = 120;
    private static final Pattern TELEPHONE = Pattern.compile("\\+\\d{10,15}");
    private static final Pattern WITH_POINT = pattern("\\.", ",", "|[1-9]\\d?(?:,\\d\\d)+,\\d{3}");
    private static final Pattern WITH_COMMA = pattern(",", "\\.", "");

    private Numbers() {}

    /** Thousands are grouped by the other mark, a space or an apostrophe; {@code more} adds lakhs and crores. */
    private static Pattern pattern(String mark, String other, String more) {
        String grouped = "[1-9]\\d{0,2}(?<group>[" + other + " \u00a0\u202f\u2009'\u2019])\\d{3}(?:\\k<group>\\d{3})*";
        return Pattern.compile("(?<whole>\\d*|" + grouped + more + ")(?:" + mark + "(?<places>\\d+))?"
                + "(?:[eE](?<exponent>[-+]?\\d{1,3}))?");
    }

    /**
     * The number that a cell spells, or null. Unless the column is {@code declared} a number, what is more likely a
     * code (007, 12E3, +4712345678) is not one.
     */
    static @Nullable BigDecimal parse(String cell, DecimalMark mark, boolean declared) {
        if (isPlain(cell)) {
            return BigDecimal.valueOf(Long.parseLong(cell));
        }
        if (cell.isEmpty() || cell.length() > LONGEST || Character.isLetter(cell.charAt(0))) {
            return null;
        }
        int symbol = currency(cell);
        String text = inAscii(symbol == 0 ? cell : withoutCurrency(cell, symbol));
        if (symbol != 0 && text.equals("-")) {
            return BigDecimal.ZERO; // A spreadsheet's accounting format.
        }
        if (!declared && symbol == 0 && TELEPHONE.matcher(text).matches()) {
            return null;
        }
        boolean negative = true;
        if (text.startsWith("(") && text.endsWith(")")) {
            text = text.substring(1, text.length() - 1);
        } else if (text.startsWith("-")) {
            text = text.substring(1);
        } else if (text.endsWith("-")) {
            text = text.substring(0, text.length() - 1);
        } else {
            negative = false;
            text = text.startsWith("+") ? text.substring(1) : text;
        }
        BigDecimal magnitude = magnitude(Line.trim(text), mark, declared);
        return magnitude != null && negative ? magnitude.negate() : magnitude;
    }

    /** Replaces the typographic minus, and the full-width digits and signs of East Asian keyboards. */
    private static String inAscii(String text) {
        char[] chars = text.replace('\u2212', '-').toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if (chars[i] >= '\uff0b' && chars[i] <= '\uff19') {
                chars[i] = (char) (chars[i] - '\uff10' + '0');
            }
        }
        return new String(chars);
    }

    private static @Nullable BigDecimal magnitude(String text, DecimalMark mark, boolean declared) {
        Matcher parts = (mark == DecimalMark.POINT ? WITH_POINT : WITH_COMMA).matcher(text);
        if (!parts.matches()) {
            return null;
        }
        String whole = parts.group("whole");
        String places = parts.group("places");
        String exponent = parts.group("exponent");
        boolean code = (whole.length() > 1 && whole.charAt(0) == '0')
                || (places == null && exponent != null && Character.isDigit(exponent.charAt(0)));
        if ((whole.isEmpty() && places == null) || (code && !declared)) {
            return null;
        }
        StringBuilder digits = new StringBuilder();
        whole.chars().filter(Character::isDigit).forEach(digits::appendCodePoint);
        BigDecimal value = new BigDecimal(places == null ? digits.toString() : digits + "." + places);
        if (exponent == null) {
            return value;
        }
        BigDecimal moved = value.scaleByPowerOfTen(Integer.parseInt(exponent));
        return moved.setScale(Math.max(0, moved.scale()));
    }

    /** The currency symbol in a cell, or 0. */
    static int currency(String cell) {
        for (int i = 0; i < cell.length(); i++) {
            char c = cell.charAt(i);
            if ((c == '$' || c > 0x7f) && CURRENCIES.indexOf(c) >= 0) {
                return c;
            }
        }
        return 0;
    }

    /** Drops a symbol that stands before or after the digits; one between them stays, and spoils the number. */
    private static String withoutCurrency(String cell, int symbol) {
        String before = cell.substring(0, cell.indexOf(symbol));
        String after = cell.substring(before.length() + 1);
        boolean between =
                before.chars().anyMatch(Character::isDigit) && after.chars().anyMatch(Character::isDigit);
        return between ? cell : Line.trim(before + after);
    }

    /** Whether a cell is a short run of digits with no leading zero, which most numbers are. */
    private static boolean isPlain(String cell) {
        int length = cell.length();
        if (length == 0 || length > 18 || (length > 1 && cell.charAt(0) == '0')) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if (cell.charAt(i) < '0' || cell.charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }
}
