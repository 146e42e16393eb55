package dev.gyre.sql.csv;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells a header from a first row in a file that has no numbers or dates to show the difference. */
final class TextHeader {
    private static final Pattern COMMON_NAME =
            Pattern.compile("\\p{L}|\\w*name|(?:.*[ _.-])?(?:id|iso|key|value|code|name"
                    + "|title|label|text|word|type|kind|class|category|group|status|state|city|town|country|region|address|e-?mail"
                    + "|phone|url|note|remark|comment|description|question|answer|user|customer|product|item|department|tag|source"
                    + "|target|language|colou?r|date|time|col|column)s?(?:[ _.-].*)?");
    private static final Pattern TRUTH = Pattern.compile("(?i)true|false|yes|no");

    private TextHeader() {}

    /** Whether anything sets the line apart from the rows below it. */
    static boolean standsOut(CsvLine line, List<CsvLine> rows) {
        return IntStream.range(0, line.size())
                .anyMatch(column -> standsOut(
                        line.cell(column),
                        rows.stream()
                                .map(row -> CsvLine.trim(row.cell(column)))
                                .filter(cell -> !Cells.isMissing(cell))
                                .toList()));
    }

    /** A name is a word that columns often have, is written unlike all its cells, or is none of their few values. */
    private static boolean standsOut(String name, List<String> cells) {
        if (name.isEmpty()) {
            return false;
        }
        return cells.stream().map(TextHeader::style).noneMatch(style(name)::equals)
                || (name.indexOf('@') < 0
                        && COMMON_NAME.matcher(name.toLowerCase(Locale.ROOT)).matches())
                || 3 * cells.stream().distinct().count() <= cells.size()
                || (cells.stream().allMatch(TRUTH.asMatchPredicate())
                        && !TRUTH.matcher(name).matches());
    }

    private static List<Boolean> style(String cell) {
        return List.of(
                Character.isLowerCase(cell.codePointAt(0)),
                cell.codePoints().anyMatch(Character::isLowerCase),
                Numbers.hasDigit(cell),
                cell.indexOf('_') >= 0,
                cell.indexOf('@') >= 0);
    }
}
