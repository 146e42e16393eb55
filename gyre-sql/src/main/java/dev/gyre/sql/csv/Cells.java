package dev.gyre.sql.csv;

import java.util.Locale;
import java.util.Set;

/** The text of cells: what counts as missing, and how it is shown. */
public final class Cells {
    /** The most combining marks in a row: normalizing them takes time that grows with the square of their number. */
    static final int MARKS = 100;

    private static final Set<String> MISSING = Set.of("na", "n/a", "#n/a", "n.a.", "null", "nan", "none", "\\n");
    private static final int SHOWN = 40;

    private Cells() {}

    /** Whether a cell stands for NULL in a column that is not text. */
    static boolean isMissing(String cell) {
        return cell.isEmpty()
                || (cell.length() <= 4
                        && !Character.isDigit(cell.charAt(0))
                        && MISSING.contains(cell.toLowerCase(Locale.ROOT)));
    }

    /** A cell for a message: quoted, short and harmless. */
    static String quote(String cell) {
        return '"' + shorten(cell) + '"';
    }

    static String shorten(String cell) {
        String shown = cell.codePointCount(0, cell.length()) <= SHOWN
                ? cell
                : cell.substring(0, cell.offsetByCodePoints(0, SHOWN)) + "...";
        return escapeControls(shown).replace("\n", "\\n").replace("\r", "");
    }

    /** Whether more than {@link #MARKS} combining marks follow one another. */
    static boolean hasTooManyMarks(String cell) {
        int run = 0;
        for (int i = 0; i < cell.length() && cell.length() > MARKS && run <= MARKS; ) {
            int c = cell.codePointAt(i);
            int type = Character.getType(c);
            run = type == Character.NON_SPACING_MARK || type == Character.COMBINING_SPACING_MARK ? run + 1 : 0;
            i += Character.charCount(c);
        }
        return run > MARKS;
    }

    /** Spells out, as {@code \x1b}, each control character that could steer a terminal. Tabs and line ends stay. */
    public static String escapeControls(String text) {
        if (text.chars().noneMatch(Character::isISOControl)) {
            return text;
        }
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (!Character.isISOControl(c) || c == '\t' || c == '\n' || text.startsWith("\r\n", i)) {
                escaped.append(c);
            } else {
                escaped.append("\\x%02x".formatted((int) c));
            }
        }
        return escaped.toString();
    }
}
