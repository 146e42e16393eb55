package dev.gyre.sql.table;

import java.text.Normalizer;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** How names match: without regard to case or to how accents are composed. */
public final class Names {
    private Names() {}

    /** A form that is equal for names that match. */
    public static String fold(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC)
                .toUpperCase(Locale.ROOT)
                .toLowerCase(Locale.ROOT);
    }

    /** The candidate that the fewest edits turn {@code name} into. */
    public static Optional<String> nearest(String name, Collection<String> candidates) {
        String wanted = fold(name.substring(0, Math.min(name.length(), Limits.NAME_LENGTH)));
        return candidates.stream().min(Comparator.comparingInt(candidate -> edits(wanted, fold(candidate))));
    }

    /** Levenshtein's distance, a row of the table at a time. */
    private static int edits(String a, String b) {
        int[] row = new int[b.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
