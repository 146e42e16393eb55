package dev.gyre.sql.csv;

import dev.gyre.GyreException;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.CsvOptions.DateOrder;
import dev.gyre.sql.CsvOptions.DecimalMark;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Where the table lies in a file, as found from its first records.
 *
 * @param skipped the lines above the table
 * @param hasHeader whether the table's first record names the columns
 */
record Layout(char separator, long skipped, boolean hasHeader) {
    /** In order of preference: commas turn up inside the cells of other dialects far more often than the reverse. */
    private static final List<Character> SEPARATORS = List.of('\t', ';', '|', ',');

    private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=(\\\\t|[^\"\r\n])\"?[,;]*(?:[\r\n]|$)");
    private static final int SAMPLE_RECORDS = 100;

    static Layout find(TextFile file, CsvOptions options) throws IOException {
        Optional<Character> announced = announcedSeparator(file);
        long start = options.headerLine().filter(n -> n > 0).map(n -> n - 1).orElse(announced.isPresent() ? 1L : 0L);
        Optional<Character> given = options.separator().or(() -> announced);
        char separator = given.isPresent() ? given.get() : guessSeparator(file, start);
        if (options.headerLine().isPresent()) {
            return new Layout(separator, start, options.headerLine().get() > 0);
        }
        List<Line> sample = sample(file, separator, start);
        if (sample.isEmpty()) {
            return new Layout(separator, start, true);
        }
        Line header = header(sample);
        if (header.filled() > 0 && values(header) == header.filled()) {
            throw new GyreException(file.path() + ", line " + header.number() + ", column 1: values stand where the"
                    + " columns' names should; --header-line 0 says that there is no header, and --header-line N"
                    + " that line N is the header");
        }
        if (values(header) > 0) {
            options.notes()
                    .accept(file.path() + ": line " + header.number() + " was taken for the header, though it holds a"
                            + " number or a date; if it is a row of data, use --header-line 0");
        }
        if (header.number() != sample.getFirst().number()) {
            options.notes()
                    .accept(file.path() + ": line " + header.number() + " was taken for the header, and what is above"
                            + " it left out; --header-line names another line");
        }
        return new Layout(separator, header.number() - 1, true);
    }

    private static Optional<Character> announcedSeparator(TextFile file) throws IOException {
        try (BufferedReader text = file.open(0)) {
            CharBuffer head = CharBuffer.allocate(2048);
            Matcher line = SEP_LINE.matcher(text.read(head) > 0 ? head.flip() : "");
            return line.lookingAt()
                    ? Optional.of(
                            line.group(1).length() > 1 ? '\t' : line.group(1).charAt(0))
                    : Optional.empty();
        } catch (CharacterCodingException e) {
            throw file.undecodable();
        }
    }

    /** The separator under which the most records have one and the same number of cells, above 1. */
    private static char guessSeparator(TextFile file, long start) throws IOException {
        List<Line> whole = sample(file, ';', start);
        if (whole.size() > 1
                && whole.getFirst().size() == 1
                && !whole.getFirst().cell(0).contains(",")
                && whole.stream().skip(1).allMatch(line -> line.size() == 1 && isNumber(line.cell(0)))
                && whole.stream().anyMatch(line -> line.cell(0).contains(",") && !line.marked())) {
            // One column of numbers with bare commas: they cannot be separators, since the header has none.
            return ';';
        }
        char best = ',';
        long bestScore = 0;
        for (char separator : SEPARATORS) {
            List<Line> sample = sample(file, separator, start);
            int width = width(sample);
            long score = sample.stream().filter(line -> line.size() == width).count();
            if (width > 1 && score > bestScore) {
                best = separator;
                bestScore = score;
            }
        }
        return best;
    }

    /** The first records, as far as they parse: a fault is reported once the table is read in earnest. */
    private static List<Line> sample(TextFile file, char separator, long start) throws IOException {
        List<Line> sample = new ArrayList<>();
        try (LineReader reader = new LineReader(file, separator, start)) {
            for (Line line; sample.size() < SAMPLE_RECORDS && (line = reader.next()) != null; ) {
                sample.add(line);
            }
        } catch (GyreException _) {
            return sample;
        }
        return sample;
    }

    /** The usual number of cells, titles aside. A lone record below a title is not a table. */
    private static int width(List<Line> sample) {
        List<Line> table = sample.stream().dropWhile(line -> line.size() == 1).toList();
        return table.stream().collect(Collectors.groupingBy(Line::size, Collectors.counting())).entrySet().stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .filter(_ -> table.size() > 1 || sample.size() == 1)
                .map(Map.Entry::getKey)
                .orElse(1);
    }

    private static Line header(List<Line> sample) {
        int width = width(sample);
        int full = sample.stream()
                .filter(line -> line.size() == width)
                .map(Line::filled)
                .max(Comparator.naturalOrder())
                .orElse(1);
        int index = 0;
        while (index < sample.size() - 1 && isTitle(sample.get(index), sample.get(index + 1), width, full)) {
            index++;
        }
        // If the search ran into data, the last supposed title was a header with few names.
        return sample.get(index > 0 && values(sample.get(index)) > 0 ? index - 1 : index);
    }

    /** Whether a record is a title, a comment or a "name: value" note, where full rows fill {@code full} cells. */
    private static boolean isTitle(Line line, Line next, int width, int full) {
        boolean unnamedIndex = line.size() == width && line.cell(0).isEmpty() && line.filled() >= full - 1;
        boolean setApart = line.cell(0).startsWith("#") || next.number() > line.number() + 1;
        boolean labelled = line.filled() == 2 && (line.cell(0).endsWith(":") || values(line) > 0);
        return !unnamedIndex
                && (2 * line.filled() <= full
                        || (setApart && line.size() != width && width > 1)
                        || (labelled && full > 2));
    }

    /** How many cells are numbers or dates. A year may well name a column, so it does not count. */
    private static long values(Line line) {
        return line.cells().stream()
                .filter(cell -> !cell.matches("(19|20)\\d\\d"))
                .filter(cell -> isNumber(cell)
                        || Dates.parse(cell, DateOrder.DMY, false) != null
                        || Dates.parse(cell, DateOrder.MDY, false) != null)
                .count();
    }

    private static boolean isNumber(String cell) {
        return Numbers.parse(cell, DecimalMark.POINT, false) != null
                || Numbers.parse(cell, DecimalMark.COMMA, false) != null;
    }
}
