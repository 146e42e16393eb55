package dev.gyre.internal.key;

import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.SeededRows;
import java.io.IOException;

/** Seeded material in a file: the seed, then the bodies, whose number the reader knows from the parameters. */
final class SeededRowsFormat {
    private SeededRowsFormat() {}

    static void write(SeededRows rows, SectionWriter out) throws IOException {
        out.writeBytes(rows.seed().encoded());
        out.writeRaw(rows.bodies());
    }

    static SeededRows read(SectionReader in, String field, GlweShape shape, long rows) throws IOException {
        MaskSeed seed = in.readSeed(field);
        return new SeededRows(shape, seed, in.readWords(field, Math.multiplyExact(rows, shape.polynomialSize())));
    }
}
