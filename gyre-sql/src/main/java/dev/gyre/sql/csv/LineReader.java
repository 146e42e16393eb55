package dev.gyre.sql.csv;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.gyre.GyreException;
import dev.gyre.sql.table.Limits;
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
    private final TextFile file;
    private final Collector collector = new Collector();
    private final CsvReader<Line> parser;
    private final Iterator<Line> lines;
    private final long skipped;

    /** Starts after {@code skipped} lines, whose quotes need not balance. */
    LineReader(TextFile file, char separator, long skipped) throws IOException {
        this.file = file;
        this.skipped = skipped;
        try {
            parser = CsvReader.builder()
                    .fieldSeparator(separator)
                    .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                    .trimWhitespacesAroundQuotes(true)
                    .allowUnclosedQuote(false)
                    .maxBufferSize(4 * Limits.CELL_LENGTH)
                    .build(collector, file.open(skipped));
        } catch (CharacterCodingException e) {
            throw file.undecodable();
        }
        lines = parser.iterator();
    }

    /** The next record that is not blank, or null at the end. */
    @Nullable
    Line next() throws IOException {
        try {
            while (lines.hasNext()) {
                Line line = lines.next();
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
                : "a quoted cell never closes, or has text after its closing quote; write a quote inside a cell as two"
                        + " (\"\"), or name another --separator";
        return new GyreException(collector.place() + ": " + problem, e);
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }

    private final class Collector extends AbstractBaseCsvCallbackHandler<Line> {
        private List<String> cells = new ArrayList<>();
        private boolean marked;

        @Override
        protected void handleBegin(long line) {
            cells = new ArrayList<>(Math.max(1, cells.size()));
            marked = false;
        }

        @Override
        protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
            // One more than the limit leaves room for a separator at the end of the line.
            if (index > Limits.COLUMNS) {
                throw new GyreException(place() + ": more than the limit of " + Limits.COLUMNS + " columns");
            }
            if (length > Limits.CELL_LENGTH) {
                throw new GyreException(
                        place() + ": a cell is longer than the limit of " + Limits.CELL_LENGTH + " characters");
            }
            String cell = new String(buffer, offset, length);
            cells.add(quoted ? cell : Line.trim(cell));
            marked = index == 0 ? quoted : marked && !quoted;
        }

        @Override
        protected Line buildRecord() {
            return new Line(skipped + getStartingLineNumber(), cells, marked);
        }

        String place() {
            return file.path() + ", line " + (skipped + getStartingLineNumber()) + ", column " + (cells.size() + 1);
        }
    }
}
