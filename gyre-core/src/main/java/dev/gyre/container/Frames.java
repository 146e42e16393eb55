package dev.gyre.container;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/** The constants and the checksum that writer and reader must agree on. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here has a whole array to itself.
final class Frames {
    /** The high byte and the line ends show a transfer in text mode at once. */
    static final long MAGIC = 0x0a_0d_1a_45_52_59_47_89L;

    /** Magic, kind, version and the file's salt. */
    static final int PREAMBLE_BYTES = 8 + 2 + 2 + 8;

    /** The index's offset, the file's length, and their checksum. */
    static final int FOOTER_BYTES = 8 + 8 + 4;

    static final int MAX_PAYLOAD = 1 << 18;

    /** Set in the length word of a section's last frame. */
    static final int LAST = 1 << 31;

    private Frames() {}

    static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Covers the preamble and the offset too, so that a frame that was moved, or is from another file, fails. */
    static int checksum(byte[] preamble, long offset, int lengthWord, byte[] payload, int length) {
        CRC32C crc = new CRC32C();
        crc.update(preamble);
        crc.update(buffer(12).putLong(offset).putInt(lengthWord).flip());
        crc.update(payload, 0, length);
        return (int) crc.getValue();
    }

    static byte[] footer(byte[] preamble, long offset, long index) {
        ByteBuffer footer = buffer(FOOTER_BYTES).putLong(index).putLong(offset + FOOTER_BYTES);
        return footer.putInt(checksum(preamble, offset, 0, footer.array(), 16)).array();
    }
}
