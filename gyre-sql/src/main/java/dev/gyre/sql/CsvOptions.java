package dev.gyre.sql;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How to read a CSV file, and which of its columns to encrypt as what. Whatever is not set is found from the file. An
 * error's {@linkplain dev.gyre.Remedy remedies} name the settings that would settle it. It is immutable, and
 * each getter gives what the {@link Builder}'s method for that setting was given.
 */
public final class CsvOptions {
    /** Finds everything from the file. */
    public static final CsvOptions DEFAULTS = builder().build();

    /** The order of the numbers in a date such as 01/02/2024. */
    public enum DateOrder {
        DMY,
        MDY,
        YMD
    }

    /** What stands before the decimal places: 1,234.5 or 1.234,5. */
    public enum DecimalMark {
        POINT,
        COMMA
    }

    /** What becomes of a row with more or fewer cells than the header. */
    public enum Ragged {
        /** It is an error. */
        REFUSE,
        /** Missing cells are NULL; extra cells are still an error. */
        FILL,
        /** The row is left out. */
        SKIP
    }

    /** How a quote is written inside a quoted cell. */
    public enum Escape {
        /** As two quotes. */
        DOUBLED,
        /** After a backslash, as a backslash itself is. */
        BACKSLASH,
        /** No cell is quoted: a quote is a character like any other. */
        NONE
    }

    private final Builder settings;

    private CsvOptions(Builder settings) {
        this.settings = settings;
    }

    /** A builder with nothing set. */
    public static Builder builder() {
        return new Builder();
    }

    public Optional<Character> separator() {
        return Optional.ofNullable(settings.separator);
    }

    public Optional<Charset> encoding() {
        return Optional.ofNullable(settings.encoding);
    }

    public Optional<Long> headerLine() {
        return Optional.ofNullable(settings.headerLine);
    }

    public Optional<DateOrder> dateOrder() {
        return Optional.ofNullable(settings.dateOrder);
    }

    public Optional<DecimalMark> decimalMark() {
        return Optional.ofNullable(settings.decimalMark);
    }

    public Optional<Integer> firstYear() {
        return Optional.ofNullable(settings.firstYear);
    }

    public Escape escape() {
        return settings.escape;
    }

    public Set<Long> keepLines() {
        return Set.copyOf(settings.keepLines);
    }

    public Ragged ragged() {
        return settings.ragged;
    }

    public Set<Long> skipLines() {
        return Set.copyOf(settings.skipLines);
    }

    public Set<String> nullMarkers() {
        return Set.copyOf(settings.nullMarkers);
    }

    public boolean keepTotals() {
        return settings.keepTotals;
    }

    public boolean force() {
        return settings.force;
    }

    public boolean narrow() {
        return settings.narrow;
    }

    public List<String> columns() {
        return List.copyOf(settings.columns);
    }

    public List<String> clear() {
        return List.copyOf(settings.clear);
    }

    public List<String> fingerprints() {
        return List.copyOf(settings.fingerprints);
    }

    public Map<String, String> types() {
        return new LinkedHashMap<>(settings.types);
    }

    public Optional<Path> schema() {
        return Optional.ofNullable(settings.schema);
    }

    public Consumer<String> notes() {
        return settings.notes;
    }

    /** Collects the settings. */
    public static final class Builder {
        private @Nullable Character separator;
        private @Nullable Charset encoding;
        private @Nullable Long headerLine;
        private @Nullable DateOrder dateOrder;
        private @Nullable DecimalMark decimalMark;
        private @Nullable Integer firstYear;
        private Escape escape = Escape.DOUBLED;
        private final Set<Long> keepLines = new TreeSet<>();
        private Ragged ragged = Ragged.REFUSE;
        private final Set<Long> skipLines = new TreeSet<>();
        private final Set<String> nullMarkers = new TreeSet<>();
        private boolean keepTotals;
        private boolean narrow;
        private boolean force;
        private final List<String> columns = new ArrayList<>();
        private final List<String> clear = new ArrayList<>();
        private final List<String> fingerprints = new ArrayList<>();
        private final Map<String, String> types = new LinkedHashMap<>();
        private @Nullable Path schema;
        private Consumer<String> notes =
                note -> System.getLogger("dev.gyre.sql").log(System.Logger.Level.INFO, note);

        private Builder() {}

        /** What separates cells: any character but a quote or a line end. */
        public Builder separator(char separator) {
            if (separator == '"' || separator == '\n' || separator == '\r') {
                throw new IllegalArgumentException("a quote or a line end cannot be the separator");
            }
            this.separator = separator;
            return this;
        }

        /** The file's encoding. */
        public Builder encoding(Charset encoding) {
            this.encoding = encoding;
            return this;
        }

        /** The line, counted from 1, that names the columns; 0 if none does. */
        public Builder headerLine(long line) {
            if (line < 0) {
                throw new IllegalArgumentException("the header line cannot be negative");
            }
            this.headerLine = line;
            return this;
        }

        /** How to read 01/02/2024. */
        public Builder dateOrder(DateOrder order) {
            this.dateOrder = order;
            return this;
        }

        /** How to read 1.234 and 1,234. */
        public Builder decimalMark(DecimalMark mark) {
            this.decimalMark = mark;
            return this;
        }

        /** A year of two digits lies in the hundred years that start with this one. */
        public Builder firstYear(int year) {
            if (year < 1 || year > 9900) {
                throw new IllegalArgumentException("the first year must be from 1 to 9900");
            }
            this.firstYear = year;
            return this;
        }

        /** How a quote is written inside a quoted cell. By default it is doubled. */
        public Builder escape(Escape escape) {
            this.escape = escape;
            return this;
        }

        /** Takes the row that starts on this line for data, however much it looks like a label, a note or the header. */
        public Builder keepLine(long line) {
            keepLines.add(line);
            return this;
        }

        /** What to do with a row that is short or long. By default it is refused. */
        public Builder ragged(Ragged ragged) {
            this.ragged = ragged;
            return this;
        }

        /** Leaves out the row that starts on this line. */
        public Builder skipLine(long line) {
            skipLines.add(line);
            return this;
        }

        /** Reads every cell that is exactly this, such as {@code ?} or {@code -999}, as NULL. A number also matches with other places. */
        public Builder nullMarker(String cell) {
            nullMarkers.add(cell);
            return this;
        }

        /** Takes rows that look like totals for data. */
        public Builder keepTotals() {
            this.keepTotals = true;
            return this;
        }

        /**
         * Infers the tightest types that hold the data. They are cheaper to compute on, but show the server about how
         * large a column's values are, whether one is negative or missing, and about how many texts are distinct.
         */
        public Builder narrow() {
            this.narrow = true;
            return this;
        }

        /** Lets encrypting replace a table that exists, and appending add the same batch again. */
        public Builder force() {
            this.force = true;
            return this;
        }

        /** Takes only these columns, in this order. */
        public Builder columns(Collection<String> names) {
            columns.addAll(names);
            return this;
        }

        /** Leaves a column unencrypted. */
        public Builder clear(String column) {
            clear.add(column);
            return this;
        }

        /**
         * Stores a keyed hash beside each of a column's values, so that the server can join and group on it. The server
         * then sees which rows are NULL and which are equal, in all tables under this client key.
         */
        public Builder fingerprint(String column) {
            fingerprints.add(column);
            return this;
        }

        /** Declares a column's type, as in {@code text}, {@code uint16} or {@code decimal(12,2) not null}. */
        public Builder type(String column, String type) {
            types.put(column, type);
            return this;
        }

        /** Takes columns and types from a file of {@code column=TYPE} lines, or from an encrypted table. */
        public Builder schema(Path file) {
            this.schema = file;
            return this;
        }

        /** Receives a sentence for each thing that was assumed or left out. By default they are logged. */
        public Builder notes(Consumer<String> notes) {
            this.notes = notes;
            return this;
        }

        /** The settings so far. The builder may be used further. */
        public CsvOptions build() {
            Builder copy = new Builder();
            copy.separator = separator;
            copy.encoding = encoding;
            copy.headerLine = headerLine;
            copy.dateOrder = dateOrder;
            copy.decimalMark = decimalMark;
            copy.firstYear = firstYear;
            copy.escape = escape;
            copy.keepLines.addAll(keepLines);
            copy.ragged = ragged;
            copy.skipLines.addAll(skipLines);
            copy.nullMarkers.addAll(nullMarkers);
            copy.keepTotals = keepTotals;
            copy.narrow = narrow;
            copy.force = force;
            copy.columns.addAll(columns);
            copy.clear.addAll(clear);
            copy.fingerprints.addAll(fingerprints);
            copy.types.putAll(types);
            copy.schema = schema;
            copy.notes = notes;
            return new CsvOptions(copy);
        }
    }

    /**
     * A builder with these settings, for another file.
     *
     * @param columns which of the columns that the settings name are to stay named
     * @param layout whether the schema and the numbers of lines stay
     */
    public Builder toBuilder(Predicate<String> columns, boolean layout) {
        Builder copy = settings.build().settings;
        copy.columns.removeIf(columns.negate());
        copy.clear.removeIf(columns.negate());
        copy.fingerprints.removeIf(columns.negate());
        copy.types.keySet().removeIf(columns.negate());
        if (!layout) {
            copy.schema = null;
            copy.headerLine = null;
            copy.keepLines.clear();
            copy.skipLines.clear();
        }
        return copy;
    }
}
