package dev.gyre.sql.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.GyreException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A text file and its encoding. */
record TextFile(Path path, Charset charset) {
    private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");
    private static final Pattern OTHER_FORMAT =
            Pattern.compile("((?:\\[\\s*)?\\{\\s*\")|(?i:(<\\?xml|<!doctype|<html|<table))|PAR1\\x15");

    /** Takes the declared encoding; else a byte-order mark's, UTF-16 by its zero bytes, UTF-8, or Windows-1252. */
    static TextFile of(Path path, Optional<Charset> declared, Consumer<String> notes) throws IOException {
        if (Files.isDirectory(path)) {
            throw new GyreException(path + " is a folder; name a file");
        }
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new GyreException(path + " is a pipe or a device, but has to be read more than once; save it first");
        }
        if (declared.isPresent()) {
            return new TextFile(path, declared.get());
        }
        String head;
        try (InputStream in = Files.newInputStream(path)) {
            head = new String(in.readNBytes(64), ISO_8859_1);
        }
        refuseBinary(path, head);
        if (head.startsWith("\u00ff\u00fe") || head.matches("(?s)([^\0]\0){2}.*")) {
            return new TextFile(path, UTF_16LE);
        }
        if (head.startsWith("\u00fe\u00ff") || head.matches("(?s)(\0[^\0]){2}.*")) {
            return new TextFile(path, UTF_16BE);
        }
        if (head.matches("(?s)[^\r\n]*\0.*")) {
            throw new GyreException(path + " is not a text file; export the table as CSV");
        }
        TextFile utf8 = new TextFile(path, UTF_8);
        Survey survey = utf8.survey();
        if (survey.firstBadLine() == 0) {
            return utf8;
        }
        if (survey.beyondAscii() >= survey.badSequences()) {
            throw utf8.undecodable();
        }
        notes.accept(path + " is not UTF-8, so it was read as Windows-1252; --encoding names another encoding");
        return new TextFile(path, WINDOWS_1252);
    }

    private static void refuseBinary(Path path, String head) {
        if (head.startsWith("\u0089GYRE")) {
            throw new GyreException(path + " is a Gyre file, not CSV; `gyre inspect` says what it holds");
        }
        if (List.of("PK\3\4", "\u00d0\u00cf\u0011\u00e0").stream().anyMatch(head::startsWith)) {
            throw new GyreException(path + " is a workbook or a zip archive, not CSV; save the sheet as CSV");
        }
        if (head.startsWith("\u001f\u008b")) {
            throw new GyreException(path + " is compressed with gzip; unpack it first");
        }
        Matcher other = OTHER_FORMAT.matcher(head);
        if (other.lookingAt()) {
            String format = other.group(1) != null ? "JSON" : other.group(2) != null ? "HTML or XML" : "Parquet";
            throw new GyreException(path + " is " + format + ", not CSV; export the table as CSV");
        }
    }

    /** The text after any byte-order mark and so many lines. Reading throws at bytes that are not in the encoding. */
    BufferedReader open(long skippedLines) throws IOException {
        BufferedReader reader = Files.newBufferedReader(path, charset);
        try {
            skipIfNext(reader, '\ufeff');
            int c;
            for (long line = 0; line < skippedLines && (c = reader.read()) >= 0; ) {
                if (c == '\r') {
                    skipIfNext(reader, '\n');
                }
                line += c == '\r' || c == '\n' ? 1 : 0;
            }
            return reader;
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }

    private static void skipIfNext(BufferedReader reader, char c) throws IOException {
        reader.mark(1);
        if (reader.read() != c) {
            reader.reset();
        }
    }

    /** The error for a file whose reading threw a {@code CharacterCodingException}. */
    GyreException undecodable() throws IOException {
        return new GyreException(path + ", line " + survey().firstBadLine() + ": bytes that are not " + charset
                + " text; if this is a text file, name its encoding with --encoding, or save it again as UTF-8");
    }

    private record Survey(long firstBadLine, long badSequences, long beyondAscii) {}

    private Survey survey() throws IOException {
        CharsetDecoder decoder = charset.newDecoder();
        ByteBuffer bytes = ByteBuffer.allocate(1 << 16);
        CharBuffer chars = CharBuffer.allocate(1 << 16);
        long line = 1;
        long firstBadLine = 0;
        long bad = 0;
        long beyondAscii = 0;
        char previous = 0;
        try (ReadableByteChannel in = Files.newByteChannel(path)) {
            boolean ended = false;
            while (!ended) {
                ended = in.read(bytes) < 0;
                bytes.flip();
                CoderResult result;
                do {
                    result = decoder.decode(bytes, chars.clear(), ended);
                    for (chars.flip(); chars.hasRemaining(); ) {
                        char c = chars.get();
                        line += c == '\r' || (c == '\n' && previous != '\r') ? 1 : 0;
                        beyondAscii += c > 0x7f ? 1 : 0;
                        previous = c;
                    }
                    if (result.isError()) {
                        firstBadLine = bad++ == 0 ? line : firstBadLine;
                        bytes.position(bytes.position() + result.length());
                    }
                } while (!result.isUnderflow());
                bytes.compact();
            }
        }
        return new Survey(firstBadLine, bad, beyondAscii);
    }
}
