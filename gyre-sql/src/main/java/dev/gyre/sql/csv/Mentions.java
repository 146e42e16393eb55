package dev.gyre.sql.csv;

import dev.gyre.sql.table.Names;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Whether a query may use a column, judged from its text before there is a schema to bind it to. It errs only towards
 * yes: a name counts wherever it stands as a word, and a star that could be a wildcard stands for all names.
 */
final class Mentions implements Predicate<String> {
    /** Any star but one before a closing bracket, as in COUNT(*), or before the second factor of a product. */
    private static final Pattern WILDCARD = Pattern.compile("\\*\\s*+(?:,|from\\b|except\\b|exclude\\b|--|/\\*|$)");

    private final String sql;
    private final boolean wildcard;

    Mentions(String sql) {
        this.sql = Names.fold(sql);
        wildcard = WILDCARD.matcher(this.sql).find();
    }

    @Override
    public boolean test(String column) {
        String name = Pattern.quote(Names.fold(column).replace("\"", "\"\""));
        return wildcard
                || Pattern.compile("(?<![\\p{L}_])" + name + "(?![\\p{L}\\d_])")
                        .matcher(sql)
                        .find();
    }
}
