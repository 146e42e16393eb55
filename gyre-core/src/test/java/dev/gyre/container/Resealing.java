package dev.gyre.container;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Makes an altered file's checksums hold again, as a forger would, so that a test reaches the code behind them. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here has a whole array to itself.
public final class Resealing {
    private Resealing() {}

    public static byte[] reseal(byte[] file) {
        int footer = file.length - Frames.FOOTER_BYTES;
        if (footer < Frames.PREAMBLE_BYTES) {
            return file;
        }
        byte[] preamble = Arrays.copyOf(file, Frames.PREAMBLE_BYTES);
        ByteBuffer bytes = Frames.buffer(file.length).put(file);
        for (int offset = Frames.PREAMBLE_BYTES; offset + 8 <= footer; ) {
            if (file[Long.BYTES] == FileKind.TABLE.code
                    && bytes.getLong(offset + 8) == offset + Frames.FOOTER_BYTES
                    && offset + Frames.FOOTER_BYTES <= footer) {
                // The footer that a table had before an append.
                bytes.put(offset, Frames.footer(preamble, offset, bytes.getLong(offset)));
                offset += Frames.FOOTER_BYTES;
                continue;
            }
            int word = bytes.getInt(offset);
            int length = Math.min(word & ~Frames.LAST, footer - offset - 8);
            word = (word & Frames.LAST) | length;
            byte[] payload = Arrays.copyOfRange(file, offset + 8, offset + 8 + length);
            bytes.putInt(offset, word).putInt(offset + 4, Frames.checksum(preamble, offset, word, payload, length));
            offset += 8 + length;
        }
        return bytes.put(footer, Frames.footer(preamble, footer, bytes.getLong(footer)))
                .array();
    }
}
