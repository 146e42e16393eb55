package dev.gyre.sql.csv;

import dev.gyre.sql.CsvOptions.DecimalMark;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers as spreadsheets write them: 1,234.50, 1.234,50, 1 234, (900), 900-, $12, 9.5%, 1.2E+05. */
final class Numbers {
    /** A number, and the currency or percent sign beside it, which is empty if there is none. */
    record Amount(BigDecimal value, String unit) {}

    private static final int LONGEST = 120;
    private static final Pattern TELEPHONE = Pattern.compile("\\+\\d{7,15}");
    private static final Pattern UNIT =
            Pattern.compile("[A-Z]{0,3}\\p{Sc}|[%\uff05‰円元원]|(?<!\\p{L})(?:kr\\.?|zł|Kč|Ft|Rs\\.?"
                    + "|Rp|лв|руб|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL)(?!\\p{L})");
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
     * code (007, +4712345678) is not one.
     */
    static @Nullable Amount parse(String cell, DecimalMark mark, boolean declared) {
        BigDecimal plain = plain(cell, mark == DecimalMark.POINT ? '.' : ',');
        if (plain != null) {
            return new Amount(plain, "");
        }
        if (cell.isEmpty() || cell.length() > LONGEST || !(hasDigit(cell) || cell.indexOf('-') >= 0)) {
            return null;
        }
        String text = inAscii(cell);
        String unit = "";
        Matcher sign = UNIT.matcher(text);
        if (sign.find()) {
            String before = text.substring(0, sign.start());
            String after = text.substring(sign.end());
            if (hasDigit(before) && hasDigit(after)) {
                return null;
            }
            unit = sign.group();
            text = CsvLine.trim(before + after);
            if (text.equals("-")) {
                return new Amount(BigDecimal.ZERO, unit); // A spreadsheet's accounting format.
            }
        } else if (!declared && TELEPHONE.matcher(text).matches()) {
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
        BigDecimal magnitude = magnitude(CsvLine.trim(text), mark, declared);
        return magnitude == null ? null : new Amount(negative ? magnitude.negate() : magnitude, unit);
    }

    /** The number that a cell spells with either decimal mark, or null. */
    static @Nullable BigDecimal parse(String cell, boolean declared) {
        Amount amount = parse(cell, DecimalMark.POINT, declared);
        amount = amount == null ? parse(cell, DecimalMark.COMMA, declared) : amount;
        return amount == null ? null : amount.value;
    }

    /** Reads the form that most numbers have, quickly: a minus, few digits with no leading zero, and one mark. */
    private static @Nullable BigDecimal plain(String cell, char mark) {
        int length = cell.length();
        int first = length > 0 && cell.charAt(0) == '-' ? 1 : 0;
        if (length == first
                || length > 18
                || (length > first + 1 && cell.charAt(first) == '0' && cell.charAt(first + 1) != mark)) {
            return null;
        }
        long digits = 0;
        int places = 0;
        for (int i = first; i < length; i++) {
            char c = cell.charAt(i);
            if (isDigit(c)) {
                digits = 10 * digits + (c - '0');
            } else if (c == mark && places == 0 && i < length - 1) {
                places = length - 1 - i;
            } else {
                return null;
            }
        }
        return BigDecimal.valueOf(first == 0 ? digits : -digits, places);
    }

    /** Replaces the typographic minus and dash, and the digits and signs of other scripts and keyboards. */
    private static String inAscii(String text) {
        char[] chars = text.toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if (chars[i] == '\u2212' || chars[i] == '\u2013') {
                chars[i] = '-';
            } else if (chars[i] >= '\uff0b' && chars[i] <= '\uff0e') {
                chars[i] = (char) (chars[i] - '\uff10' + '0');
            } else if (Character.isDigit(chars[i])) {
                chars[i] = Character.forDigit(Character.digit(chars[i], 10), 10);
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
        boolean code = whole.length() > 1 && whole.charAt(0) == '0';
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

    static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    static boolean hasDigit(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isDigit(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }
}
