package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.Remedy.Setting;
import dev.gyre.TextPosition;
import dev.gyre.sql.CsvOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What separates cells and where the table lies in a file, as found from its first records.
 *
 * @param skipped the lines above the table
 * @param hasHeader whether the table's first record names the columns
 */
record Dialect(char separator, long skipped, boolean hasHeader) {
    /** In order of preference: commas turn up inside the cells of other dialects far more often than the reverse. */
    private static final List<Character> SEPARATORS = List.of('\t', ';', '|', ',');

    /** The separator of a file that has one column: a code point that is no character. */
    private static final char NONE = '\ufdd0';

    private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=(\\\\t|[^\"\r\n])\"?[,;]*(?:[\r\n]|$)");
    private static final Pattern YEAR = Pattern.compile("(19|20)\\d\\d");
    private static final int SAMPLE_RECORDS = 100;

    static Dialect find(TextFile file, CsvOptions options) throws IOException {
        Optional<Character> announced = announcedSeparator(file);
        long start = options.headerLine().filter(n -> n > 0).map(n -> n - 1).orElse(announced.isPresent() ? 1L : 0L);
        Optional<Character> given = options.separator().or(() -> announced);
        char separator = given.isPresent() ? given.get() : guessSeparator(file, start, options);
        if (options.headerLine().isPresent()) {
            return new Dialect(separator, start, options.headerLine().get() > 0);
        }
        List<CsvLine> sample = sample(file, separator, start, options);
        if (sample.isEmpty()) {
            return new Dialect(separator, start, true);
        }
        int index = headerIndex(sample);
        CsvLine header = sample.get(index);
        List<CsvLine> rows = sample.subList(index + 1, sample.size());
        boolean wordAboveValues = IntStream.range(0, header.size())
                .anyMatch(i -> header.shape(i) == CellShape.WORD && holdsValues(rows, i));
        if (index > 0) {
            CsvLine above = sample.get(index - 1);
            if (!wordAboveValues && !header.afterBlank() && !above.cell(0).startsWith("#") && values(header) == 0) {
                long first = sample.getFirst().number();
                throw new GyreException(
                                ErrorCode.BAD_TEXT_FILE,
                                file.path() + ": line " + first + " could be the header, or a title above line "
                                        + header.number(),
                                Remedy.of("take it for the header", Setting.HEADER_LINE, first),
                                Remedy.of("take it for a title", Setting.HEADER_LINE, header.number()))
                        .at(new TextPosition(first, 1));
            }
            options.notes()
                    .accept(file.path() + ": the table starts at line " + header.number() + ", below its titles");
        }
        requireNames(file, header, rows, wordAboveValues);
        return new Dialect(separator, header.number() - 1, true);
    }

    /** Whether a column of these rows holds numbers, dates or codes, and from the first of them on few words. */
    static boolean holdsValues(List<CsvLine> rows, int column) {
        List<CellShape> shapes = rows.stream()
                .map(row -> row.shape(column))
                .dropWhile(shape -> !shape.isValue())
                .toList();
        long values = shapes.stream().filter(CellShape::isValue).count();
        long words =
                rows.stream().filter(row -> row.shape(column) == CellShape.WORD).count();
        // A few rows of labels may outnumber the data below them.
        return values > 0
                && (values >= words
                        || (values > 1 + 2L * Collections.frequency(shapes, CellShape.WORD) && words <= values + 10));
    }

    /** Refuses a header that may as well be a row of data. */
    private static void requireNames(TextFile file, CsvLine header, List<CsvLine> rows, boolean wordAboveValues) {
        long years = header.cells().stream()
                .filter(YEAR.asMatchPredicate())
                .distinct()
                .count();
        List<CsvLine> others = rows.stream().filter(row -> !row.repeats(header)).toList();
        boolean alike = !wordAboveValues && years == 0 && !TextHeader.standsOut(header, others);
        for (int i = 0; i < header.size(); i++) {
            int column = i;
            String name = header.cell(i);
            boolean yearsBelow = !others.isEmpty()
                    && others.stream()
                            .allMatch(row -> YEAR.matcher(row.cell(column)).matches());
            boolean value =
                    YEAR.matcher(name).matches() ? !wordAboveValues && (years < 2 || yearsBelow) : isValue(name);
            boolean recurs = !wordAboveValues
                    && name.length() > 1
                    && years < 2
                    && others.stream().anyMatch(row -> row.cell(column).equals(name));
            if (value || recurs || (alike && !name.isEmpty())) {
                throw new GyreException(
                                ErrorCode.BAD_TEXT_FILE,
                                file.path() + ", line " + header.number() + ", column " + (i + 1) + ": "
                                        + Cells.quote(name)
                                        + " stands where a column's name should, but looks like a value",
                                Remedy.of("say that there is no header", Setting.HEADER_LINE, 0),
                                Remedy.of("take the line for the header", Setting.HEADER_LINE, header.number()))
                        .at(new TextPosition(header.number(), i + 1));
            }
        }
    }

    private static Optional<Character> announcedSeparator(TextFile file) throws IOException {
        try (BufferedReader text = file.open(0)) {
            CharBuffer buffer = CharBuffer.allocate(2048);
            String head = text.read(buffer) > 0 ? buffer.flip().toString() : "";
            if (head.lines().findFirst().orElse("").indexOf('\0') >= 0) {
                throw file.notText(1);
            }
            Matcher line = SEP_LINE.matcher(head);
            return line.lookingAt()
                    ? Optional.of(
                            line.group(1).length() > 1 ? '\t' : line.group(1).charAt(0))
                    : Optional.empty();
        } catch (CharacterCodingException e) {
            throw file.undecodable();
        }
    }

    /** The separator under which the most records have one and the same number of cells, above 1. */
    private static char guessSeparator(TextFile file, long start, CsvOptions options) throws IOException {
        List<CsvLine> whole = sample(file, NONE, start, options);
        if (whole.size() > 1
                && !whole.getFirst().cell(0).contains(",")
                && whole.stream().skip(1).allMatch(line -> Numbers.parse(line.cell(0), false) != null)
                && whole.stream().anyMatch(line -> line.cell(0).contains(",") && !line.marked())) {
            // One column of numbers with bare commas: they cannot be separators, since the header has none.
            return NONE;
        }
        char best = ',';
        long bestScore = 0;
        boolean splitsFirst = false;
        for (char separator : SEPARATORS) {
            List<CsvLine> sample = sample(file, separator, start, options);
            int width = width(sample);
            long score = sample.stream().filter(line -> line.size() == width).count();
            if (width > 1 && score > bestScore) {
                best = separator;
                bestScore = score;
            }
            splitsFirst |= sample.isEmpty() || sample.getFirst().size() > 1;
        }
        // A line that is known to be the header, and has no separator, names the only column.
        return options.headerLine().orElse(0L) > 0 && !splitsFirst ? NONE : best;
    }

    /** The first records, as far as they parse: a fault is reported once the table is read in earnest. */
    static List<CsvLine> sample(TextFile file, char separator, long start, CsvOptions options) throws IOException {
        List<CsvLine> sample = new ArrayList<>();
        Set<Long> unwanted = options.skipLines();
        try (LineReader reader = new LineReader(file, separator, start, options.escape())) {
            for (CsvLine line; sample.size() < SAMPLE_RECORDS && (line = reader.next()) != null; ) {
                if (sample.isEmpty() || !unwanted.contains(line.number())) {
                    sample.add(line);
                }
            }
        } catch (GyreException _) {
            return sample;
        }
        return sample;
    }

    /** The usual number of cells, titles aside. A lone record below a title is not a table. */
    private static int width(List<CsvLine> sample) {
        List<CsvLine> table =
                sample.stream().dropWhile(line -> line.size() == 1).toList();
        return table.stream().collect(Collectors.groupingBy(CsvLine::size, Collectors.counting())).entrySet().stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .filter(_ -> table.size() > 1 || sample.size() == 1)
                .map(Map.Entry::getKey)
                .orElse(1);
    }

    private static int headerIndex(List<CsvLine> sample) {
        int width = width(sample);
        int full = sample.stream()
                .filter(line -> line.size() == width)
                .map(CsvLine::filled)
                .max(Comparator.naturalOrder())
                .orElse(1);
        int index = 0;
        while (index < sample.size() - 1 && isTitle(sample.get(index), sample.get(index + 1), width, full)) {
            index++;
        }
        // If the search ran into data, the last supposed title was a header with few names.
        boolean data = sample.get(index).cells().stream()
                .anyMatch(cell -> isValue(cell) && !YEAR.matcher(cell).matches());
        return index > 0 && data && sample.get(index - 1).size() > 1 ? index - 1 : index;
    }

    /** Whether a record is a title, a comment or a "name: value" note, where full rows fill {@code full} cells. */
    private static boolean isTitle(CsvLine line, CsvLine next, int width, int full) {
        boolean unnamedIndex = line.size() == width && line.cell(0).isEmpty() && line.filled() >= full - 1;
        boolean setApart = line.cell(0).startsWith("#") || next.afterBlank();
        boolean labelled = line.filled() == 2 && (line.cell(0).endsWith(":") || values(line) > 0);
        return !unnamedIndex
                && (2 * line.filled() <= full
                        || (setApart && line.size() != width && width > 1)
                        || (labelled && full > 2));
    }

    private static long values(CsvLine line) {
        return line.cells().stream().filter(Dialect::isValue).count();
    }

    /** A name such as "2023 est" or "5 kg" is shaped like a number, but is none. */
    private static boolean isValue(String cell) {
        return Numbers.parse(cell, true) != null || CellShape.of(cell) == CellShape.DATE;
    }
}
