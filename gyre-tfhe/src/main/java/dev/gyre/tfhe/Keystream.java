package dev.gyre.tfhe;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** A reader of the bytes that AES makes from a counter. One thread uses it at a time. */
public final class Keystream {
    /**
     * Small, because the JDK reaches its fast AES code only from a compiled caller, and it is the
     * number of calls that gets a caller compiled.
     */
    private static final int CHUNK = 1024;

    private static final byte[] ZEROS = new byte[CHUNK];
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    static {
        if (ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN) {
            throw new UnsupportedOperationException("Gyre needs a little-endian processor");
        }
    }

    private interface Source {
        void fill(byte[] chunk) throws GeneralSecurityException;
    }

    private final Source source;
    // One spare word lets a number be read with a single load wherever it starts.
    private final byte[] buffer = new byte[CHUNK + Long.BYTES];
    private int position;

    private Keystream(Source source, int skip) {
        this.source = source;
        refill();
        position = skip;
    }

    /** Standard AES-CTR with the initial counter block (nonce, 0), from byte {@code offset}. */
    static Keystream counterMode(byte[] key, long nonce, long offset) {
        byte[] counter =
                ByteBuffer.allocate(16).putLong(nonce).putLong(offset >>> 4).array();
        Cipher cipher = aes("CTR", key, counter);
        return new Keystream(chunk -> cipher.update(ZEROS, 0, CHUNK, chunk, 0), (int) (offset & 15));
    }

    /** AES of a little-endian counter that starts at {@code first}, less {@code skip} bytes. */
    static Keystream littleEndianCounter(byte[] key, Bits128 first, int skip) {
        Cipher cipher = aes("ECB", key, new byte[0]);
        byte[] counters = new byte[CHUNK];
        long[] next = {first.low(), first.high()};
        return new Keystream(
                chunk -> {
                    for (int at = 0; at < CHUNK; at += 16) {
                        WORD.set(counters, at, next[0]);
                        WORD.set(counters, at + 8, next[1]);
                        if (++next[0] == 0) {
                            next[1]++;
                        }
                    }
                    cipher.update(counters, 0, CHUNK, chunk, 0);
                },
                skip);
    }

    /** An encrypting cipher without padding; {@code iv} is empty for a mode that takes none. */
    @SuppressWarnings("InsecureCryptoUsage") // ECB only ever encrypts counters.
    static Cipher aes(String mode, byte[] key, byte[] iv) {
        try {
            Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
            cipher.init(
                    Cipher.ENCRYPT_MODE,
                    new SecretKeySpec(key, "AES"),
                    iv.length == 0 ? null : new IvParameterSpec(iv));
            return cipher;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM does not provide AES in " + mode + " mode", e);
        }
    }

    /** The next 1 to 8 bytes as an unsigned little-endian number. */
    public long nextLittleEndian(int bytes) {
        if (position + bytes <= CHUNK) {
            long word = (long) WORD.get(buffer, position);
            position += bytes;
            return word & (-1L >>> (64 - 8 * bytes));
        }
        long word = 0;
        for (int i = 0; i < bytes; i++) {
            if (position == CHUNK) {
                refill();
            }
            word |= (buffer[position++] & 0xFFL) << (8 * i);
        }
        return word;
    }

    /** The next {@code count} bytes. */
    public byte[] nextBytes(int count) {
        byte[] bytes = new byte[count];
        read(MemorySegment.ofArray(bytes), 0, count);
        return bytes;
    }

    /** Writes the next {@code count} little-endian words to {@code words}, from {@code offset}. */
    public void nextWords(long[] words, int offset, int count) {
        nextWords(MemorySegment.ofArray(words), offset, count);
    }

    /** The same, for a segment; {@code offset} counts words. */
    public void nextWords(MemorySegment words, long offset, long count) {
        read(words, Math.multiplyExact(offset, Long.BYTES), Math.multiplyExact(count, Long.BYTES));
    }

    private void read(MemorySegment target, long offset, long bytes) {
        for (long done = 0; done < bytes; ) {
            if (position == CHUNK) {
                refill();
            }
            int step = (int) Math.min(CHUNK - position, bytes - done);
            MemorySegment.copy(buffer, position, target, ValueLayout.JAVA_BYTE, offset + done, step);
            position += step;
            done += step;
        }
    }

    private void refill() {
        try {
            source.fill(buffer);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES refused a whole number of blocks", e);
        }
        position = 0;
    }
}
