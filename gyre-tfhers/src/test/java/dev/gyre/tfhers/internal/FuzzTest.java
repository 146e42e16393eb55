package dev.gyre.tfhers.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.Jazzer;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhers.Forgery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FuzzTest {
    /** Sound files of every kind, in real sizes and in tiny ones. */
    private static List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (Parameters p : List.of(Parameters.DEFAULT, Readers.TINY.getFirst())) {
            seeds.add(new Forgery(p).value("FheBool", 1));
            seeds.add(new Forgery(p).value("FheUint", 2));
            seeds.add(new Forgery(p).with("xof", 24).compressedUint(2));
            seeds.add(new Forgery(p).list(true));
            seeds.add(new Forgery(p).with("casts", 1).list(true));
            seeds.add(new Forgery(p).publicKey(false));
            seeds.add(new Forgery(p).with("casts", 1).publicKey(true));
            seeds.add(new Forgery(p).withAll("dedicated", "oprf").clientKey());
        }
        seeds.add(Forgery.of().list(false));
        seeds.add(new Forgery(Readers.TINY.getLast())
                .withAll("compression", "squashing")
                .clientKey());
        for (Parameters p : Readers.TINY) {
            seeds.add(new Forgery(p)
                    .withAll("dedicated", "compression", "decompression", "squashing", "oprf")
                    .serverKey());
        }
        return seeds;
    }

    @Test
    void theTargetAcceptsSoundFiles() throws IOException {
        for (byte[] seed : seeds()) {
            assertThat(Readers.accepts(seed)).isTrue();
        }
    }

    @Test
    void everyChangedByteOfASmallFileIsAcceptedOrRefused() throws IOException {
        int refused = 0;
        for (byte[] seed : seeds()) {
            for (int at = 0; at < seed.length && seed.length < 2_000; at++) {
                byte[] changed = seed.clone();
                changed[at] ^= (byte) (at % 2 == 0 ? 0x01 : 0x80);
                refused += Readers.accepts(changed) ? 0 : 1;
            }
        }
        assertThat(refused).isGreaterThan(2_000);
    }

    @Test
    @Tag("full")
    void jazzerBreaksNoReaderInLittleMemory(@TempDir Path seeds, @TempDir Path folder) throws Exception {
        List<byte[]> all = seeds();
        all.add(Arrays.copyOf(Forgery.of().serverKey(), 70_000));
        for (int i = 0; i < all.size(); i++) {
            Files.write(seeds.resolve("seed" + i), all.get(i));
        }
        Jazzer.fuzz(Readers.class, "dev.gyre.tfhers.**:dev.gyre.internal.**", seeds, folder);
    }
}
