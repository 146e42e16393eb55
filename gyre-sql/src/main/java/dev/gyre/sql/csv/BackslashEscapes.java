package dev.gyre.sql.csv;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;

/** Rewrites {@code \"} as the doubled quote that the parser knows, and {@code \\} as one backslash. */
final class BackslashEscapes extends Reader {
    private final BufferedReader in;
    private boolean quoted;
    private boolean owesQuote;

    BackslashEscapes(BufferedReader in) {
        this.in = in;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        int count = 0;
        for (int c; count < length && (c = translated()) >= 0; count++) {
            buffer[offset + count] = (char) c;
        }
        return count == 0 && length > 0 ? -1 : count;
    }

    private int translated() throws IOException {
        if (owesQuote) {
            owesQuote = false;
            return '"';
        }
        int c = in.read();
        quoted ^= c == '"';
        if (c == '\\') {
            in.mark(1);
            int escaped = in.read();
            if (escaped == '"' || escaped == '\\') {
                owesQuote = quoted && escaped == '"';
                return escaped;
            }
            in.reset();
        }
        return c;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
