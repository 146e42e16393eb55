package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.Remedy.Setting;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;

/**
 * A file of text: in the encoding that its byte-order mark says, or else in {@code charset}.
 *
 * @param charset UTF-8, unless the user named another
 */
record TextFile(RowFile bytes, Charset charset) {
    /** How files start that are often taken for CSV, and what to tell their owner. */
    private static final Map<Pattern, String> OTHER_FORMATS = Map.of(
            Pattern.compile("\u0089GYRE"), "a Gyre file, not CSV",
            Pattern.compile("PK\3\4|\u00d0\u00cf\u0011\u00e0"), "a workbook or a zip archive; save the sheet as CSV",
            Pattern.compile("\u001f\u008b"), "compressed with gzip twice; unpack it first",
            Pattern.compile("(\\[\\s*)?\\{\\s*\""), "JSON; export the table as CSV",
            Pattern.compile("(?i)<(\\?xml|!doctype|html|table)"), "HTML or XML; export the table as CSV",
            Pattern.compile("PAR1\\x15"), "Parquet, which is read from its end; save it as a plain file first");

    static TextFile of(RowFile file, Optional<Charset> declared) throws IOException {
        String head = file.head();
        OTHER_FORMATS.forEach((start, format) -> {
            if (start.matcher(head).lookingAt()) {
                throw new GyreException(ErrorCode.BAD_TEXT_FILE, file.path() + " is " + format);
            }
        });
        return new TextFile(file, declared.orElse(StandardCharsets.UTF_8));
    }

    Path path() {
        return bytes.path();
    }

    /** The text after so many lines. Reading it throws at bytes that are not in the encoding. */
    BufferedReader open(long skippedLines) throws IOException {
        BufferedReader reader = decode(CodingErrorAction.REPORT);
        try {
            for (long line = 0; line < skippedLines && skipLine(reader, false); ) {
                line++;
            }
            return reader;
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }

    private BufferedReader decode(CodingErrorAction onError) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(bytes.open())
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get();
        CharsetDecoder decoder = Charsets.toCharset(in.getBOMCharsetName(), charset)
                .newDecoder()
                .onMalformedInput(onError)
                .onUnmappableCharacter(onError);
        return new BufferedReader(new InputStreamReader(in, decoder));
    }

    /**
     * Passes over a line without keeping it, as it may be of any length. False at the end of the text, and at a
     * character that stands for undecodable bytes if the text is {@code lenient}.
     */
    private static boolean skipLine(BufferedReader reader, boolean lenient) throws IOException {
        int c;
        do {
            c = reader.read();
            if (c < 0 || (lenient && c == '\ufffd')) {
                return false;
            }
        } while (c != '\r' && c != '\n');
        reader.mark(1);
        if (reader.read() != '\n' || c == '\n') {
            reader.reset();
        }
        return true;
    }

    /** The error for a file whose reading threw a {@code CharacterCodingException}. */
    GyreException undecodable() throws IOException {
        long line = 1;
        try (BufferedReader reader = decode(CodingErrorAction.REPLACE)) {
            while (skipLine(reader, true)) {
                line++;
            }
        }
        return notText(line);
    }

    GyreException notText(long line) {
        return new GyreException(
                ErrorCode.BAD_TEXT_FILE,
                path() + ", line " + line + ": bytes that are not " + charset + " text; save the file again as UTF-8",
                Remedy.of("name its encoding, such as windows-1252 or UTF-16LE", Setting.ENCODING));
    }
}
