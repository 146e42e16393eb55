package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.Remedy.Setting;
import dev.gyre.sql.CsvOptions;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses rows that may not be data, and would change an answer unseen: totals, labels and units below the header,
 * and footers. It looks at every column, since such a row changes a count whichever columns are taken.
 */
final class OddRows {
    private static final String TOTAL = "totals?|grand totals?|sub[- ]?totals?|totale|totaal|totalt|summe|zwischensumme"
            + "|gesamt|gesamtsumme|insgesamt|sum|suma|razem|итого|всего|合計|合计|总计|小計|小计";

    /** How those words start, so that few cells need to meet a pattern. */
    private static final Set<Integer> TOTAL_STARTS =
            Stream.of(TOTAL.split("\\|")).map(OddRows::start).collect(Collectors.toUnmodifiableSet());

    /** A label that says it all: "Total", "Subtotal:", "Total (3 items)". */
    private static final Pattern SURELY_TOTAL = Pattern.compile("(?iu)(?:" + TOTAL + ") ?(?:\\(.*\\))?:?");

    /** A label such as "Total North", which is also how "Total Recall" looks. */
    private static final Pattern PERHAPS_TOTAL =
            Pattern.compile("(?iu)(?:all|" + TOTAL + ")[ :].*|.* (?:sub)?totals?:?");

    private static final Pattern SUMMARY =
            Pattern.compile("(?i)(?:average|avg\\.?|mean|median|minimum|maximum|overall|all|count) ?(?:\\(.*\\))?:?");
    private static final Pattern NOTE = Pattern.compile(
            "(?is)(?:sources?|notes?|footnotes?|data from|last updated"
                    + "|generated|exported|downloaded|printed)\\b.*|[©*].*|# .*|\\(?\\d+ (?:rows?|records?)\\b.*|[^:]{1,40}: .*");

    /** How far a total may be from the sum, since rows are often rounded after they are summed. */
    private static final double ROUNDING = 0.001;

    private static final int LONGEST_LABEL = 60;
    private static final int MOST_LISTED = 20;

    private final Sheet sheet;
    private final Set<Long> kept;
    private final boolean keepTotals;

    /** The columns that hold numbers, dates or codes, as far as the first rows show. */
    private final int[] valueColumns;

    private final List<CsvLine> labels = new ArrayList<>();
    private final List<CsvLine> totals = new ArrayList<>();
    private final List<CsvLine> footers = new ArrayList<>();

    /** The sparse rows since the last blank one, if no other row has followed. */
    private final List<CsvLine> tail = new ArrayList<>();

    /** The rows such as "Average" since the last row of another kind. */
    private final List<CsvLine> closing = new ArrayList<>();

    /** Rows of one word, while each may be the heading of the rows below it. */
    private final List<CsvLine> headings = new ArrayList<>();

    private boolean inSections = true;
    private boolean afterHeading;
    private @Nullable CsvLine last;
    private long rows;
    private long blanks;
    private long summaries;
    private int lastFilled = Integer.MAX_VALUE;
    private int leastFilledAbove = Integer.MAX_VALUE;
    private boolean belowHeader = true;
    private boolean hasPerhapsTotal;

    OddRows(Sheet sheet, IntPredicate declaredText, CsvOptions options) {
        this.sheet = sheet;
        kept = options.keepLines();
        keepTotals = options.keepTotals();
        valueColumns = IntStream.range(0, sheet.names().size())
                .filter(column -> !declaredText.test(column) && Dialect.holdsValues(sheet.firstRows(), column))
                .toArray();
    }

    void add(CsvLine line) {
        rows++;
        int filled = line.filled();
        leastFilledAbove = Math.min(leastFilledAbove, lastFilled);
        lastFilled = filled;
        last = line;
        blanks += line.afterBlank() && rows > 1 ? 1 : 0;
        String label = line.cell(line.firstFilled());
        boolean sparse = filled > 0 && 2 * filled <= sheet.names().size();
        if (!sparse) {
            tail.clear();
        } else if ((line.afterBlank() && rows > 1) || !tail.isEmpty()) {
            list(tail, line);
        }
        if (isLabel(label) && SUMMARY.matcher(label).matches()) {
            summaries++;
            list(closing, line);
        } else {
            closing.clear();
        }
        hasPerhapsTotal = hasPerhapsTotal
                || (isLabel(label) && PERHAPS_TOTAL.matcher(label).matches());
        if (inSections) {
            followSections(line);
        }
        boolean note = filled == 1
                ? sparse && !line.cell(0).isEmpty() && NOTE.matcher(label).matches()
                : filled == 2 && label.endsWith(":") && NOTE.matcher(label).matches();
        int words = wordsInPlaceOfValues(line);
        belowHeader &= words > 0 || filled < 2;
        if (!keepTotals && totalColumn(line) >= 0) {
            list(totals, line);
        } else if (note) {
            list(footers, line);
        } else if (words > 1 || (words == 1 && (belowHeader || sparse))) {
            list(labels, line);
        }
    }

    /** A table in sections starts with a heading, and has rows below each. Rows of NULLs keep to no such order. */
    private void followSections(CsvLine line) {
        String label = line.cell(0);
        boolean heading = line.filled() == 1
                && line.shape(0) == CellShape.WORD
                && sheet.firstRows().stream()
                        .noneMatch(row -> row.filled() > 1 && row.cell(0).equals(label));
        inSections = heading ? !afterHeading : rows > 1;
        afterHeading = heading;
        if (heading) {
            list(headings, line);
        }
    }

    long rows() {
        return rows;
    }

    /** Call after the last row. */
    void refuse() throws IOException {
        if (!keepTotals && last != null && rows > 2 && last.filled() > 0) {
            if (summaries == closing.size()
                    && rows > summaries + 1
                    && closing.stream().anyMatch(OddRows::hasNumber)) {
                closing.forEach(line -> list(totals, line));
            } else if (totals.isEmpty() && (hasPerhapsTotal || isPerhapsTotal(last))) {
                findSums(last);
            }
        }
        // Where blank rows are common, one sets nothing apart.
        if (blanks <= tail.size() && tail.stream().allMatch(line -> line.shape(line.firstFilled()) == CellShape.WORD)) {
            tail.forEach(line -> list(footers, line));
        }
        // Beside one other column, a lone heading is as likely a row with a NULL.
        if (inSections
                && valueColumns.length > 0
                && (headings.size() > 1 || sheet.names().size() > 2)) {
            // A footer may follow the last section.
            if (!afterHeading || !footers.isEmpty()) {
                headings.forEach(line -> list(footers, line));
            }
        }
        if (!labels.isEmpty()) {
            CsvLine line = labels.getFirst();
            int column = IntStream.of(valueColumns)
                    .filter(i -> line.shape(i) == CellShape.WORD)
                    .findFirst()
                    .orElseThrow();
            throw refusal(
                    labels,
                    column,
                    "stands among numbers or dates, so the row may be one of labels, units or notes",
                    Remedy.of("read such cells as NULL", Setting.NULL, Cells.shorten(line.cell(column))),
                    TypeKind.TEXT.remedy(
                            "take the column for text", sheet.names().get(column)),
                    keep(labels));
        }
        if (!totals.isEmpty()) {
            CsvLine line = totals.getFirst();
            throw refusal(
                    totals,
                    Math.max(totalColumn(line), line.firstFilled()),
                    "looks like a row of totals, which would be counted twice",
                    Remedy.of("take totals for data", Setting.KEEP_TOTALS));
        }
        if (!footers.isEmpty()) {
            throw refusal(
                    footers,
                    footers.getFirst().firstFilled(),
                    "looks like a heading or a note, not data",
                    keep(footers));
        }
    }

    /** Reads the file again for rows that are a little like totals, and lists those that hold the sum of the rows above, or of all. */
    private void findSums(CsvLine lastRow) throws IOException {
        double[] all = new double[valueColumns.length];
        double[] section = new double[valueColumns.length];
        long[] seen = {0};
        List<CsvLine> others = new ArrayList<>();
        sheet.forEach(line -> {
            boolean suspect =
                    PERHAPS_TOTAL.matcher(line.cell(line.firstFilled())).matches()
                            || (line.number() == lastRow.number() && isPerhapsTotal(line));
            boolean isSum = false;
            for (int i = 0; i < valueColumns.length; i++) {
                double value = number(line, valueColumns[i]);
                isSum |= suspect && seen[0] > 1 && (isAbout(value, all[i]) || isAbout(value, section[i]));
                all[i] += suspect ? 0 : value;
                section[i] = suspect ? 0 : section[i] + value;
            }
            seen[0]++;
            if (isSum) {
                list(totals, line);
            } else if (suspect) {
                list(others, line);
            }
        });
        for (CsvLine line : others) {
            if (rows > others.size() + 1
                    && IntStream.range(0, all.length).anyMatch(i -> isAbout(number(line, valueColumns[i]), all[i]))) {
                list(totals, line);
            }
        }
    }

    /**
     * Whether the last row may be a total, whatever its label: it starts with no number or date, and either lacks cells
     * that all others have, or each of its numbers is as large as those of the first rows together.
     */
    private boolean isPerhapsTotal(CsvLine lastRow) {
        IntPredicate large = column -> number(lastRow, column)
                >= (1 - ROUNDING)
                        * sheet.firstRows().stream()
                                .filter(row -> row.number() != lastRow.number())
                                .mapToDouble(row -> number(row, column))
                                .sum();
        return !lastRow.shape(0).isValue()
                && (lastRow.filled() < leastFilledAbove
                        || (rows > 3 && IntStream.of(valueColumns).allMatch(large)));
    }

    private static double number(CsvLine line, int column) {
        BigDecimal number = Numbers.parse(CsvLine.trim(line.cell(column)), true);
        return number == null ? 0 : number.doubleValue();
    }

    private static boolean isAbout(double value, double sum) {
        return value != 0 && Math.abs(value - sum) <= Math.abs(sum) * ROUNDING;
    }

    /** How many columns of values have a word in this row; 0 if any has a value. */
    private int wordsInPlaceOfValues(CsvLine line) {
        int words = 0;
        for (int column : valueColumns) {
            String cell = line.cell(column);
            boolean plain = !cell.isEmpty()
                    && Numbers.isDigit(cell.charAt(0))
                    && Numbers.isDigit(cell.charAt(cell.length() - 1));
            CellShape shape = plain ? CellShape.NUMBER : line.shape(column);
            if (shape.isValue()) {
                return 0;
            }
            words += shape == CellShape.WORD ? 1 : 0;
        }
        return words;
    }

    /** The column in which a row with other cells is labelled as a total, or -1. */
    private static int totalColumn(CsvLine line) {
        for (int i = 0; i < line.size(); i++) {
            String cell = line.cell(i);
            if (isLabel(cell)
                    && TOTAL_STARTS.contains(start(cell))
                    && SURELY_TOTAL.matcher(cell).matches()
                    && hasNumber(line)) {
                return i;
            }
        }
        return -1;
    }

    private static int start(String word) {
        return Character.toLowerCase(word.charAt(0)) << Character.SIZE | Character.toLowerCase(word.charAt(1));
    }

    private static boolean isLabel(String cell) {
        return cell.length() > 1 && cell.length() <= LONGEST_LABEL && Character.isLetter(cell.charAt(0));
    }

    private static boolean hasNumber(CsvLine line) {
        return IntStream.range(0, line.size()).anyMatch(i -> line.shape(i) == CellShape.NUMBER);
    }

    private void list(List<CsvLine> list, CsvLine line) {
        if (list.size() < MOST_LISTED && !kept.contains(line.number())) {
            list.add(line);
        }
    }

    private static Remedy keep(List<CsvLine> lines) {
        return Remedy.of("take such rows for data", Setting.KEEP_LINE, numbers(lines.stream()));
    }

    private static String numbers(Stream<CsvLine> lines) {
        return lines.map(CsvLine::number)
                .distinct()
                .sorted()
                .map(String::valueOf)
                .collect(Collectors.joining(","));
    }

    /** One remedy leaves out the odd rows of every kind, so that one more try is enough. */
    private GyreException refusal(List<CsvLine> lines, int column, String problem, Remedy... others) {
        CsvLine line = lines.getFirst();
        String all = numbers(Stream.of(labels, totals, footers).flatMap(List::stream));
        Remedy skip = Remedy.of(
                all.contains(",") ? "leave out all rows that look like no data" : "leave the row out",
                Setting.SKIP_LINE,
                all);
        return sheet.refusal(
                ErrorCode.BAD_TEXT_FILE,
                line.number(),
                column,
                Cells.quote(line.cell(column)) + " " + problem,
                Stream.concat(Stream.of(skip), Stream.of(others)).toArray(Remedy[]::new));
    }
}
