package dev.gyre.sql.query.expr;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells a regular expression of PostgreSQL's as RE2 does. Whatever would mean something else there is refused. */
final class RegexSyntax {
    /** The most items, with counted repeats written out. It bounds the time for each character, and the matcher's stack. */
    private static final int MAX_SIZE = 1_000;

    private static final int MAX_COUNT = 255;
    private static final Pattern REPEAT = Pattern.compile("(?:[*+?]|\\{([0-9]{1,3})(?:,([0-9]{1,3})?)?})(\\?)?");
    private static final Pattern NAMED_CLASS = Pattern.compile("\\[:([a-z]+):]");
    private static final Map<String, String> CLASSES = Map.of(
            "digit", "0-9",
            "xdigit", "0-9A-Fa-f",
            "alpha", "\\pL",
            "alnum", "\\pL\\p{Nd}",
            "word", "\\pL\\p{Nd}_",
            "upper", "\\p{Lu}",
            "lower", "\\p{Ll}",
            "space", "\\t-\\r \\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{2028}\\x{2029}\\x{205f}\\x{3000}");
    private static final Map<String, String> CLASS_ESCAPES = Map.of("\\d", "digit", "\\w", "word", "\\s", "space");

    private final StringBuilder spelled = new StringBuilder();
    private final String pattern;
    private final boolean anyCase;
    private int at;
    private int size;
    private int bracketed;
    private boolean lazy;
    private boolean branches;

    RegexSyntax(String pattern) {
        this.pattern = pattern;
        anyCase = accept(Regex.ANY_CASE);
        Deque<Integer> opened = new ArrayDeque<>();
        // The size of what a repeat would apply to.
        for (int last = 0; at < pattern.length(); ) {
            Matcher repeat = REPEAT.matcher(pattern).region(at, pattern.length());
            if (repeat.lookingAt()) {
                int least = count(repeat.group(1), 1), most = count(repeat.group(2), least);
                if (last == 0 || most < least || most > MAX_COUNT) {
                    throw refusal("a repeat of nothing, or of a wrong count");
                }
                branches |= spelled.charAt(spelled.length() - 1) == ')';
                lazy |= repeat.group(3) != null;
                spelled.append(repeat.group());
                at = repeat.end();
                size += last * Math.max(0, most - 1);
                last = 0;
            } else if (accept("(")) {
                spelled.append(accept("?:") ? "(?:" : "(");
                if (accept("?")) {
                    throw refusal("(?, but for (?: and a leading (?i)");
                }
                opened.push(size++);
                last = 0;
            } else if (accept(")")) {
                if (opened.isEmpty()) {
                    throw refusal("a ) that closes nothing");
                }
                spelled.append(')');
                last = size - opened.pop();
            } else if ("|^$.".indexOf(pattern.charAt(at)) >= 0) {
                branches |= pattern.charAt(at) == '|';
                last = pattern.charAt(at) == '.' ? 1 : 0;
                spelled.append(pattern.charAt(at++));
                size++;
            } else {
                spelled.append('[').append(accept("[") ? set() : single()).append(']');
                last = 1;
                size++;
            }
            checkSize(size);
        }
        if (!opened.isEmpty()) {
            throw refusal("a ( that is never closed");
        }
    }

    String spelled() {
        return spelled.toString();
    }

    int size() {
        return size;
    }

    private static void checkSize(int items) {
        if (items > MAX_SIZE) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "a regular expression may have " + MAX_SIZE
                            + " items, with its repeats written out, and as many in brackets");
        }
    }

    /** Whether a repeat asks for the shortest match, which in PostgreSQL changes all that are around it. */
    boolean lazy() {
        return lazy;
    }

    /** Whether it has a choice or a repeated group. Without those, all engines give each group the same part of a match. */
    boolean branches() {
        return branches;
    }

    private static int count(@Nullable String digits, int otherwise) {
        return digits == null ? otherwise : Integer.parseInt(digits);
    }

    private boolean accept(String text) {
        boolean found = pattern.startsWith(text, at);
        at += found ? text.length() : 0;
        return found;
    }

    /** One character or class, as the inside of brackets. */
    private String single() {
        for (Map.Entry<String, String> escape : CLASS_ESCAPES.entrySet()) {
            boolean not = accept(escape.getKey().toUpperCase(Locale.ROOT));
            if (not || accept(escape.getKey())) {
                return (not ? "^" : "") + named(escape.getValue());
            }
        }
        if (pattern.startsWith("{", at) && at + 1 < pattern.length() && Character.isDigit(pattern.charAt(at + 1))) {
            throw refusal("a count that is not {n}, {n,} or {n,m}");
        }
        int point = character();
        return String.join("", range(point, point));
    }

    /** From after an opening bracket to after its closing one. */
    private String set() {
        String not = accept("^") ? "^" : "";
        // RE2/J is slow to sort members that repeat.
        Set<String> members = new LinkedHashSet<>();
        do {
            checkSize(++bracketed);
            Matcher name = NAMED_CLASS.matcher(pattern).region(at, pattern.length());
            String escaped = CLASS_ESCAPES.get(pattern.substring(at, Math.min(at + 2, pattern.length())));
            if (escaped != null || name.lookingAt()) {
                members.add(named(escaped != null ? escaped : name.group(1)));
                at = escaped != null ? at + 2 : name.end();
            } else if (accept("[:") || accept("[.") || accept("[=")) {
                throw refusal("[:, [. or [= in brackets");
            } else {
                int first = character();
                members.addAll(range(first, !pattern.startsWith("-]", at) && accept("-") ? character() : first));
            }
        } while (!accept("]"));
        return not + String.join("", members);
    }

    private String named(String name) {
        String members = CLASSES.get(anyCase && name.matches("upper|lower") ? "alpha" : name);
        if (members == null) {
            throw refusal("[:" + name + ":]");
        }
        return members;
    }

    private int character() {
        boolean escaped = accept("\\");
        if (at == pattern.length()) {
            throw refusal("a backslash at its end, or a [ that is never closed");
        }
        int point = pattern.codePointAt(at), control = "nrt".indexOf(point);
        at += Character.charCount(point);
        if (escaped && control < 0 && Character.isLetterOrDigit(point)) {
            throw refusal("\\" + Character.toString(point) + " there");
        }
        return escaped && control >= 0 ? "\n\r\t".charAt(control) : point;
    }

    /** The other case is added here, character by character, as PostgreSQL does it. */
    private List<String> range(int first, int last) {
        if (last < first || (anyCase && last - first > MAX_SIZE)) {
            throw refusal("a range that runs backwards, or a very wide one in any case");
        }
        List<String> range = new ArrayList<>(List.of(spell(first) + "-" + spell(last)));
        if (anyCase) {
            IntStream.rangeClosed(first, last)
                    .flatMap(point -> IntStream.of(Character.toLowerCase(point), Character.toUpperCase(point)))
                    .filter(point -> point < first || point > last)
                    .forEach(point -> range.add(spell(point)));
        }
        return range;
    }

    private static String spell(int point) {
        return "\\x{" + Integer.toHexString(point) + "}";
    }

    static GyreException refusal(String feature) {
        return new GyreException(ErrorCode.NOT_SUPPORTED, "a regular expression with " + feature + " is not supported");
    }
}
