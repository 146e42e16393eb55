package dev.gyre.internal.data;

import dev.gyre.IntType;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.plane.PlaneCipher;
import dev.gyre.tfhe.plane.Planes;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Whole values as bit planes, the form of a table's columns. A device makes blocks of them with no key. */
public record PlaneBlocks(Planes planes) implements LoadableBlocks {
    public static final int FORM = 6;

    @Override
    public int count() {
        return planes.rows() * planes.digits();
    }

    /** A column is cut only between values. */
    @Override
    public PlaneBlocks slice(int first, int count) {
        return new PlaneBlocks(planes.slice(first / planes.digits(), count / planes.digits()));
    }

    /** None: the planes go up a stripe at a time as they are expanded, since stored masks can outweigh a few rows. */
    @Override
    public long payloadWords(int blockWords) {
        return 0;
    }

    @Override
    public void writePayload(MemorySegment target, int blockWords) {}

    @Override
    public void expand(LoadContext place, Span<Long> payload, Span<Long> blocks) {
        place.backend().planes().blocks(place.stream(), planes, blocks);
    }

    @Override
    public boolean holdsWholeValues() {
        return true;
    }

    @Override
    public byte[] decode(long[] phases) {
        byte[] bits = PlaneCipher.decode(planes, phases);
        int width = planes.bits();
        int digits = planes.digits();
        byte[] values = new byte[count()];
        for (int i = 0; i < bits.length; i++) {
            values[i / width * digits + i % width / 2] |= (byte) (bits[i] << (i % width % 2));
        }
        return values;
    }

    /** The number of scales and the first row's place in its stripe, then the masks in their form, then the bodies. */
    @Override
    public void write(SectionWriter out) throws IOException {
        out.writeByte(FORM);
        out.writeInt(planes.scales());
        out.writeInt(planes.firstRow());
        if (planes.masks() instanceof Planes.SeededMasks(MaskSeed.AesCtr seed, int firstStripe)) {
            out.writeBytes(seed.encoded());
            out.writeInt(firstStripe);
        }
        out.writeRaw(planes.storedMasks());
        out.writeRaw(planes.bodies());
    }

    public static PlaneBlocks read(SectionReader in, IntType type, int count) throws IOException {
        int rows = count / type.blocks();
        int scales = in.readInt("the planes' number of scales", 1, 2);
        int firstRow = in.readInt("the first row's place in its stripe", 0, Planes.ROWS - 1);
        Planes.Masks masks;
        if (KnownParameters.isSimulated(in.key())) {
            masks = new Planes.NoMasks();
        } else if (scales == 2) {
            masks = new Planes.StoredMasks(
                    in.readRaw("the planes' masks", Planes.maskBytes(2 * type.bits(), firstRow, rows)));
        } else if (in.readSeed("the planes") instanceof MaskSeed.AesCtr seed) {
            masks = new Planes.SeededMasks(seed, in.readInt("the first stripe's place in its seed", 0, MAX_COUNT));
        } else {
            throw in.damaged("the planes' seed is of the wrong kind");
        }
        MemorySegment bodies = in.readRaw("the planes", Planes.bodyBytes(scales * type.bits(), rows));
        return new PlaneBlocks(new Planes(type.bits(), scales, masks, firstRow, bodies));
    }
}
