package dev.gyre.sql.csv;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.Remedy.Setting;
import dev.gyre.TextPosition;
import dev.gyre.sql.CsvOptions.Escape;
import dev.gyre.sql.table.Limits;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits a text file into records under one separator, within the limits on cells and columns. */
final class LineReader implements Closeable {
    /** A code point that is no character. */
    private static final char NO_QUOTE = '\ufdd1';

    private final TextFile file;
    private final Collector collector = new Collector();
    private final CsvReader<CsvLine> parser;
    private final Iterator<CsvLine> lines;
    private final long skipped;

    /** Starts after {@code skipped} lines, whose quotes need not balance. */
    LineReader(TextFile file, char separator, long skipped, Escape escape) throws IOException {
        this.file = file;
        this.skipped = skipped;
        try {
            BufferedReader text = file.open(skipped);
            parser = CsvReader.builder()
                    .fieldSeparator(separator)
                    .quoteCharacter(escape == Escape.NONE ? NO_QUOTE : '"')
                    .skipEmptyLines(false)
                    .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .trimWhitespacesAroundQuotes(true)
                    .allowUnclosedQuote(false)
                    .maxBufferSize(4 * Limits.CELL_LENGTH)
                    .build(collector, escape == Escape.BACKSLASH ? new BackslashEscapes(text) : text);
        } catch (CharacterCodingException e) {
            throw file.undecodable();
        }
        lines = parser.iterator();
    }

    /** The next record that is not blank, or null at the end. */
    @Nullable
    CsvLine next() throws IOException {
        try {
            while (lines.hasNext()) {
                CsvLine line = lines.next();
                collector.afterBlank = line.isBlank();
                if (!line.isBlank()) {
                    return line;
                }
            }
            return null;
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof CharacterCodingException) {
                throw file.undecodable();
            }
            throw e.getCause();
        } catch (CsvParseException e) {
            throw e.getCause() instanceof GyreException ours ? ours : malformed(e);
        }
    }

    private GyreException malformed(CsvParseException e) {
        String reason = String.valueOf((e.getCause() == null ? e : e.getCause()).getMessage());
        String problem = reason.contains("buffer size")
                ? "a cell is longer than the limit of " + Limits.CELL_LENGTH + " characters, or its quote never closes"
                : "a quoted cell never closes, or has text after its closing quote";
        return collector.refusal(
                ErrorCode.BAD_TEXT_FILE,
                problem,
                Remedy.of("read \\\" as a quote inside a cell", Setting.ESCAPE, "backslash"),
                Remedy.of("read quotes as plain characters", Setting.ESCAPE, "none"),
                Remedy.of("name another separator", Setting.SEPARATOR));
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }

    private final class Collector extends AbstractBaseCsvCallbackHandler<CsvLine> {
        private List<String> cells = new ArrayList<>();
        private boolean marked;
        private boolean anyQuoted;
        private boolean afterBlank;

        @Override
        protected void handleBegin(long line) {
            cells = new ArrayList<>(Math.max(1, cells.size()));
            marked = false;
            anyQuoted = false;
        }

        @Override
        protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
            // One more than the limit leaves room for a separator at the end of the line.
            if (index > Limits.COLUMNS) {
                throw refusal(ErrorCode.LIMIT_EXCEEDED, "more than the limit of " + Limits.COLUMNS + " columns");
            }
            if (length > Limits.CELL_LENGTH) {
                throw refusal(
                        ErrorCode.LIMIT_EXCEEDED,
                        "a cell is longer than the limit of " + Limits.CELL_LENGTH + " characters");
            }
            String cell = new String(buffer, offset, length);
            cells.add(FormulaGuard.remove(quoted ? cell : CsvLine.trim(cell)));
            anyQuoted |= quoted;
            marked = index == 0 ? quoted : marked && !quoted;
        }

        @Override
        protected CsvLine buildRecord() {
            return new CsvLine(skipped + getStartingLineNumber(), cells, marked, anyQuoted, afterBlank);
        }

        GyreException refusal(ErrorCode code, String problem, Remedy... remedies) {
            TextPosition position = new TextPosition(skipped + getStartingLineNumber(), cells.size() + 1L);
            return new GyreException(code, file.path() + ", " + position + ": " + problem, remedies).at(position);
        }
    }
}
