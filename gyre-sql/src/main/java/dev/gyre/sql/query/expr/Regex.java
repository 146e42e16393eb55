package dev.gyre.sql.query.expr;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A regular expression with PostgreSQL's meaning, run by RE2/J: one search takes at most the text's length times the pattern's. */
public final class Regex {
    /** At the start of a pattern, makes it ignore case. */
    public static final String ANY_CASE = "(?i)";

    private static final int MOST_KEPT = 64;

    /** A query's patterns come again with every row. */
    private static final Map<String, Regex> RECENT = new ConcurrentHashMap<>();

    private static final java.util.regex.Pattern REFERENCE = java.util.regex.Pattern.compile("\\\\([1-9&\\\\])");

    private final RegexSyntax syntax;
    private final Pattern compiled;

    private Regex(String pattern) {
        syntax = new RegexSyntax(pattern);
        try {
            compiled = Pattern.compile(syntax.spelled(), Pattern.DOTALL | Pattern.LONGEST_MATCH);
        } catch (PatternSyntaxException e) {
            throw RegexSyntax.refusal("this form");
        }
    }

    public static Regex of(String pattern) {
        if (RECENT.size() > MOST_KEPT) {
            RECENT.clear();
        }
        return RECENT.computeIfAbsent(pattern, Regex::new);
    }

    /** Refuses a pattern whose matches would not be PostgreSQL's, or whose groups would not, if there is a use for those. */
    public void requireExact(boolean readsGroups) {
        if (syntax.lazy()) {
            throw RegexSyntax.refusal("a repeat that takes the least, as *? does, outside a test");
        }
        if (readsGroups && compiled.groupCount() > 0 && syntax.branches()) {
            throw RegexSyntax.refusal("a group that is read, beside | or a repeated group,");
        }
    }

    /** Whether a replacement has {@code \1} or its like. */
    public static boolean readsGroups(String replacement) {
        return REFERENCE
                .matcher(replacement)
                .results()
                .anyMatch(part -> Character.isDigit(part.group(1).charAt(0)));
    }

    boolean isIn(String text) {
        return matcher(text).find();
    }

    /** The first match, or its first group if that is asked for and there is one. */
    @Nullable
    String first(String text, boolean group) {
        Matcher match = matcher(text);
        return match.find() ? match.group(group ? Math.min(1, compiled.groupCount()) : 0) : null;
    }

    String replace(String text, String replacement, boolean all) {
        StringBuilder result = new StringBuilder();
        Matcher match = matcher(text);
        int copied = 0, from = 0;
        while (match.find(from)) {
            result.append(text, copied, match.start());
            int used = 0;
            for (var part = REFERENCE.matcher(replacement); part.find(); used = part.end()) {
                result.append(replacement, used, part.start())
                        .append(meaning(part.group(1).charAt(0), match));
                Builtin.checkLength(result.length());
            }
            Builtin.checkLength(
                    result.append(replacement, used, replacement.length()).length());
            copied = match.end();
            boolean empty = match.start() == copied;
            if (!all || (empty && copied == text.length())) {
                break;
            }
            from = empty ? text.offsetByCodePoints(copied, 1) : copied;
        }
        return result.append(text, copied, text.length()).toString();
    }

    /** Each search may read to the text's end, so to replace all matches could take the square of its length. */
    private Matcher matcher(String text) {
        return compiled.matcher(new CharSequence() {
            private long steps;

            @Override
            public char charAt(int index) {
                steps += syntax.size();
                Builtin.checkSearch(steps);
                return text.charAt(index);
            }

            @Override
            public int length() {
                return text.length();
            }

            @Override
            public CharSequence subSequence(int start, int end) {
                return text.substring(start, end);
            }

            @Override
            public String toString() {
                return text;
            }
        });
    }

    private static String meaning(char reference, Matcher match) {
        int group = reference == '&' ? 0 : reference - '0';
        return reference == '\\'
                ? "\\"
                : group > match.groupCount() ? "" : Objects.requireNonNullElse(match.group(group), "");
    }
}
