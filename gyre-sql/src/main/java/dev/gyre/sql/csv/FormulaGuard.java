package dev.gyre.sql.csv;

import java.util.regex.Pattern;

/**
 * The apostrophe that keeps a spreadsheet from running text as a formula. Text that already has one there gets a
 * second, so that removing one always gives the text back.
 */
final class FormulaGuard {
    private static final Pattern FORMULA =
            Pattern.compile("'*+(?:[\t\r\n]|[\\s\\p{Cc}]*[-=+@\uff1d\uff0b\uff0d\uff20])");

    private FormulaGuard() {}

    static String add(String text) {
        return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    }

    static String remove(String cell) {
        return cell.startsWith("'") && FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell;
    }
}
