package dev.gyre.tfhe;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A public seed that stands for the masks of many ciphertexts: one unbroken stream of little-endian
 * words, which can be entered anywhere. A seed serves one key or one run of blocks, never two.
 */
public sealed interface MaskSeed {
    /** A new reader that starts at word {@code firstWord} of the stream. */
    Keystream stream(long firstWord);

    /** The stored form: a byte that names the generator, then its state. At most 34 bytes. */
    byte[] encoded();

    /**
     * The inverse of {@link #encoded}.
     *
     * @throws IllegalArgumentException if the bytes are not a seed
     */
    static MaskSeed decode(byte[] bytes) {
        if (bytes.length == 17 && bytes[0] == AesCtr.TAG) {
            return new AesCtr(Bits128.of(bytes, 1));
        }
        if (bytes.length == 34 && bytes[0] == TfheRs.TAG) {
            return new TfheRs(Bits128.of(bytes, 1), Bits128.of(bytes, 17), bytes[33]);
        }
        throw new IllegalArgumentException("unknown mask generator");
    }

    private static long byteOffset(long word) {
        if (word < 0) {
            throw new IllegalArgumentException("negative position in a mask stream: " + word);
        }
        return Math.multiplyExact(word, Long.BYTES);
    }

    /** Gyre's own: standard AES-128-CTR, whose big-endian counter starts at zero. */
    record AesCtr(Bits128 key) implements MaskSeed {
        private static final byte TAG = 1;

        @Override
        public Keystream stream(long firstWord) {
            return Keystream.counterMode(key.bytes(), 0, byteOffset(firstWord));
        }

        @Override
        public byte[] encoded() {
            return ByteBuffer.allocate(17).put(TAG).put(key.bytes()).array();
        }
    }

    /**
     * TFHE-rs's: block c is AES-128 of the little-endian counter {@code firstBlock + c}, and the
     * stream starts at byte {@code firstByte} of block 0.
     */
    record TfheRs(Bits128 key, Bits128 firstBlock, int firstByte) implements MaskSeed {
        private static final byte TAG = 2;

        public TfheRs {
            if (firstByte < 0 || firstByte > 15) {
                throw new IllegalArgumentException("a mask stream starts at byte 0 to 15, not " + firstByte);
            }
        }

        /** The seed that TFHE-rs derives from {@code xof}: a domain label of 8 bytes, then a seed. */
        public static TfheRs fromXof(byte[] xof, Bits128 firstBlock, int firstByte) {
            if (xof.length == 0) {
                throw new IllegalArgumentException("an XOF seed cannot be empty");
            }
            int padded = Math.ceilDiv(xof.length, 16) * 16;
            byte[] message = Arrays.copyOf(xof, padded + 16);
            ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN).putLong(padded, 8L * xof.length);
            byte[] chain = Keystream.aes("CBC", new byte[16], new byte[16]).update(message);
            return new TfheRs(
                    Bits128.of(chain, padded), Bits128.of(chain, padded - 16).plus(firstBlock), firstByte);
        }

        @Override
        public Keystream stream(long firstWord) {
            long offset = Math.addExact(byteOffset(firstWord), firstByte);
            return Keystream.littleEndianCounter(
                    key.bytes(), firstBlock.plus(new Bits128(offset >>> 4, 0)), (int) (offset & 15));
        }

        @Override
        public byte[] encoded() {
            ByteBuffer bytes = ByteBuffer.allocate(34).put(TAG).put(key.bytes());
            return bytes.put(firstBlock.bytes()).put((byte) firstByte).array();
        }
    }
}
