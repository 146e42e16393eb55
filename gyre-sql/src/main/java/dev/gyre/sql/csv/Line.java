package dev.gyre.sql.csv;

import java.util.List;
import java.util.Set;

/**
 * One record of a CSV file.
 *
 * @param number the line it starts on, counted from 1
 * @param cells its cells; those that were not quoted have lost their padding
 * @param marked whether the first cell alone was quoted, which is how a row of NULLs differs from a blank line
 */
record Line(long number, List<String> cells, boolean marked) {
    int size() {
        return cells.size();
    }

    /** A cell, or the empty one past the last. */
    String cell(int index) {
        return index < cells.size() ? cells.get(index) : "";
    }

    /** How many cells are not empty. */
    int filled() {
        int filled = 0;
        for (String cell : cells) {
            filled += cell.isEmpty() ? 0 : 1;
        }
        return filled;
    }

    /** With these cells made empty. */
    Line without(Set<String> markers) {
        return markers.isEmpty()
                ? this
                : new Line(
                        number,
                        cells.stream()
                                .map(cell -> markers.contains(cell) ? "" : cell)
                                .toList(),
                        marked);
    }

    boolean isBlank() {
        return !marked && filled() == 0;
    }

    /** Drops the spaces at both ends, no-break ones too. */
    static String trim(String text) {
        int from = 0;
        int to = text.length();
        while (from < to && isPadding(text.charAt(from))) {
            from++;
        }
        while (from < to && isPadding(text.charAt(to - 1))) {
            to--;
        }
        return text.substring(from, to);
    }

    private static boolean isPadding(char c) {
        return c == '\t' || Character.isSpaceChar(c);
    }
}
