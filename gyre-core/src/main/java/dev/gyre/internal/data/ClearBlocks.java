package dev.gyre.internal.data;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.Encoding;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Values that anyone can read, a byte each. On a device they become blocks with a zero mask. */
public record ClearBlocks(MemorySegment digits) implements LoadableBlocks {
    public static final int FORM = 0;

    /** Takes over the array. */
    public static ClearBlocks of(byte[] digits) {
        return new ClearBlocks(MemorySegment.ofArray(digits).asReadOnly());
    }

    @Override
    public int count() {
        return (int) digits.byteSize();
    }

    @Override
    public ClearBlocks slice(int first, int count) {
        return new ClearBlocks(digits.asSlice(first, count));
    }

    @Override
    public long payloadWords(int blockWords) {
        return (long) count() * blockWords;
    }

    @Override
    public void writePayload(MemorySegment target, int blockWords) {
        target.fill((byte) 0);
        for (long i = 0; i < count(); i++) {
            long body = Encoding.encode(digits.get(ValueLayout.JAVA_BYTE, i));
            target.setAtIndex(ValueLayout.JAVA_LONG, (i + 1) * blockWords - 1, body);
        }
    }

    @Override
    public void expand(LoadContext place, Span<Long> payload, Span<Long> blocks) {
        place.stream().copy(payload, blocks);
    }

    public byte[] values() {
        return digits.toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        out.writeByte(FORM);
        out.writeRaw(digits);
    }

    public static ClearBlocks read(SectionReader in, int count) throws IOException {
        in.requireRoom("the clear blocks", count, 1);
        byte[] digits = new byte[count];
        in.readRaw("the clear blocks", MemorySegment.ofArray(digits));
        for (byte digit : digits) {
            if (digit < 0 || digit > 3) {
                throw in.damaged("a clear block holds " + digit);
            }
        }
        return of(digits);
    }
}
