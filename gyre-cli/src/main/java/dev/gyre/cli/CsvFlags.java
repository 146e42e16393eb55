package dev.gyre.cli;

import dev.gyre.sql.CsvOptions;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags of every command that reads CSV. */
@SuppressWarnings("NullAway.Init")
final class CsvFlags {
    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = "--type",
            paramLabel = "COL=TYPE",
            description = "A column's type: integer, uintN, intN, decimal, decimal(DIGITS,PLACES), boolean, date, text"
                    + " or text(DISTINCT_VALUES), then optionally null or not null.")
    List<String> types = new ArrayList<>();

    @Option(
            names = "--schema",
            paramLabel = "FILE",
            description = "Lines of COL=TYPE, or an encrypted table, that fix the columns and all about them.")
    @Nullable
    Path schema;

    @Option(
            names = "--narrow",
            description = "Infer the tightest types that hold the data: cheaper, but they tell the server more.")
    boolean narrow;

    @Option(names = "--columns", paramLabel = "COL", split = ",", description = "Take only these columns.")
    List<String> columns = new ArrayList<>();

    @Option(names = "--clear", paramLabel = "COL", split = ",", description = "Leave these columns unencrypted.")
    List<String> clear = new ArrayList<>();

    @Option(
            names = "--fingerprint",
            paramLabel = "COL",
            split = ",",
            description = "Let the server join and group on these columns. It sees which of their values are equal.")
    List<String> fingerprints = new ArrayList<>();

    @Option(
            names = "--separator",
            paramLabel = "CHAR",
            description = "What separates cells: a character, tab or space.")
    @Nullable
    String separator;

    @Option(names = "--encoding", paramLabel = "NAME", description = "The encoding, such as windows-1251.")
    @Nullable
    String encoding;

    @Option(names = "--header-line", paramLabel = "N", description = "The line that names the columns; 0 for none.")
    @Nullable
    Long headerLine;

    @Option(names = "--date-order", paramLabel = "dmy|mdy|ymd", description = "How to read 01/02/2024.")
    CsvOptions.@Nullable DateOrder dateOrder;

    @Option(names = "--decimal-mark", paramLabel = "point|comma", description = "How to read 1.234 and 1,234.")
    CsvOptions.@Nullable DecimalMark decimalMark;

    @Option(
            names = "--ragged",
            paramLabel = "fill|skip",
            description = "Fill short rows with NULL, or leave out rows that are short or long.")
    CsvOptions.Ragged ragged = CsvOptions.Ragged.REFUSE;

    @Option(names = "--skip-line", paramLabel = "N", split = ",", description = "Leave out the rows on these lines.")
    List<Long> skipLines = new ArrayList<>();

    @Option(
            names = "--keep-line",
            paramLabel = "N",
            split = ",",
            description = "Take the rows on these lines for data.")
    List<Long> keepLines = new ArrayList<>();

    @Option(
            names = "--first-year",
            paramLabel = "YEAR",
            description = "Years of two digits lie in the hundred from YEAR.")
    @Nullable
    Integer firstYear;

    @Option(
            names = "--escape",
            paramLabel = "backslash|none",
            description = "Read \\\" as a quote in a cell, or all quotes as plain characters.")
    CsvOptions.Escape escape = CsvOptions.Escape.DOUBLED;

    @Option(names = "--null", paramLabel = "CELL", description = "Read this cell as NULL, as in --null '?'.")
    List<String> nullMarkers = new ArrayList<>();

    @Option(names = "--keep-totals", description = "Take rows that look like totals for data.")
    boolean keepTotals;

    CsvOptions options(Terminal terminal) {
        CsvOptions.Builder options = CsvOptions.builder()
                .notes(note -> terminal.say("Note: " + note + "."))
                .columns(columns)
                .escape(escape)
                .ragged(ragged);
        keepLines.forEach(options::keepLine);
        clear.forEach(options::clear);
        fingerprints.forEach(options::fingerprint);
        nullMarkers.forEach(options::nullMarker);
        skipLines.forEach(options::skipLine);
        Optional.ofNullable(schema).ifPresent(options::schema);
        Optional.ofNullable(dateOrder).ifPresent(options::dateOrder);
        Optional.ofNullable(decimalMark).ifPresent(options::decimalMark);
        if (narrow) {
            options.narrow();
        }
        if (keepTotals) {
            options.keepTotals();
        }
        try {
            types.forEach(type -> declare(type, options));
            Optional.ofNullable(separator).map(CsvFlags::character).ifPresent(options::separator);
            Optional.ofNullable(encoding).map(CsvFlags::charset).ifPresent(options::encoding);
            Optional.ofNullable(firstYear).ifPresent(options::firstYear);
            Optional.ofNullable(headerLine).ifPresent(options::headerLine);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command.commandLine(), e.getMessage(), e);
        }
        return options.build();
    }

    private static void declare(String flag, CsvOptions.Builder options) {
        int equals = flag.lastIndexOf('=');
        if (equals < 1) {
            throw new IllegalArgumentException("--type takes COL=TYPE, as in zip=text, not " + flag);
        }
        options.type(flag.substring(0, equals), flag.substring(equals + 1));
    }

    private static char character(String name) {
        if (name.equalsIgnoreCase("tab") || name.equals("\\t")) {
            return '\t';
        }
        if (name.equalsIgnoreCase("space")) {
            return ' ';
        }
        if (name.length() != 1) {
            throw new IllegalArgumentException("--separator takes one character, tab or space, not " + name);
        }
        return name.charAt(0);
    }

    private static Charset charset(String name) {
        Charset charset = Charset.forName(name, null);
        if (charset == null) {
            throw new IllegalArgumentException("--encoding takes a name such as UTF-8 or windows-1251, not " + name);
        }
        return charset;
    }
}
