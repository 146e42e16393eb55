package dev.gyre.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.GyreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContainerTest {
    private static final KeyId KEY = new KeyId(1, 2, "test");

    @TempDir
    Path folder;

    private static byte[] container(long declared, long[] words) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ContainerWriter.write(bytes, FileKind.CIPHERTEXT, KEY, out -> {
            out.writeString("Málaga");
            out.writeLong(declared);
            out.writeWords(words);
        });
        return bytes.toByteArray();
    }

    private static long[] content(SectionReader in) throws IOException {
        assertThat(in.readString("the name", 100)).isEqualTo("Málaga");
        return in.readWords("the blocks", in.readLong("the count"));
    }

    private static long[] fromStream(InputStream in) throws IOException {
        return ContainerReader.of("data.gyre", in, FileKind.CIPHERTEXT).readWhole(ContainerTest::content);
    }

    private long[] fromFile(byte[] bytes) throws IOException {
        return ContainerReader.open(Files.write(folder.resolve("data.gyre"), bytes), FileKind.CIPHERTEXT)
                .readWhole(ContainerTest::content);
    }

    private void assertRefused(byte[] bytes, String... words) {
        assertThatThrownBy(() -> fromFile(bytes))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("data.gyre")
                .hasMessageContainingAll(words);
        assertThatThrownBy(() -> fromStream(new ByteArrayInputStream(bytes)))
                .isInstanceOf(GyreException.class)
                .hasMessageContainingAll(words);
    }

    @Test
    void wordsSurviveManyFrames() throws IOException {
        long[] words = new SplittableRandom(1).longs(300_001).toArray();
        byte[] bytes = container(words.length, words);
        assertThat(fromFile(bytes)).isEqualTo(words);
        assertThat(fromStream(new ByteArrayInputStream(bytes))).isEqualTo(words);
    }

    @Test
    void aStreamMayHoldSeveralContainers() throws IOException {
        ByteArrayOutputStream both = new ByteArrayOutputStream();
        both.write(container(1, new long[] {7}));
        both.write(container(2, new long[] {8, 9}));
        InputStream in = new ByteArrayInputStream(both.toByteArray());
        assertThat(fromStream(in)).containsExactly(7);
        assertThat(fromStream(in)).containsExactly(8, 9);
    }

    @Test
    void everyCutAndEveryChangedByteIsRefused() throws IOException {
        byte[] whole = container(3, new long[] {1, 2, 3});
        for (int i = 0; i < whole.length; i++) {
            assertRefused(Arrays.copyOf(whole, i), "data.gyre");
            byte[] altered = whole.clone();
            altered[i] ^= 0x10;
            assertRefused(altered, "data.gyre");
        }
        assertRefused(Arrays.copyOf(whole, whole.length - 1), "cut short", "footer");
        assertThatThrownBy(() -> fromFile(Arrays.copyOf(whole, whole.length + 1)))
                .hasMessageContaining("has grown");
    }

    @Test
    void aLyingCountIsRefusedByField() throws IOException {
        for (long declared : new long[] {Long.MIN_VALUE, Long.MAX_VALUE, Integer.MAX_VALUE - 8, 4}) {
            assertRefused(container(declared, new long[3]), "the blocks");
        }
        assertRefused(container(2, new long[3]), "left over");
    }

    @Test
    void saysWhatTheFileIsInstead() throws IOException {
        ByteArrayOutputStream table = new ByteArrayOutputStream();
        ContainerWriter.write(table, FileKind.TABLE, KEY, _ -> {});
        assertRefused(table.toByteArray(), "is an encrypted table, not a ciphertext");

        byte[] newer = container(0, new long[0]);
        newer[10] = 99;
        assertRefused(newer, "format version 99", "upgrade");
    }

    @Test
    void sectionsAreFoundFromTheIndex() throws IOException {
        Path file = folder.resolve("table.gyre");
        AtomicFile.replace(file, stream -> {
            ContainerWriter writer = new ContainerWriter(stream, FileKind.TABLE, KEY);
            writer.section(out -> out.writeLong(10));
            long second = writer.section(out -> out.writeLong(20));
            writer.finish(writer.section(out -> out.writeLong(second)));
        });
        try (ContainerReader reader = ContainerReader.open(file)) {
            reader.verify();
            long second = reader.sectionAt(reader.indexOffset(), in -> in.readLong("the offset"));
            assertThat(reader.<Long>sectionAt(second, in -> in.readLong("the value")))
                    .isEqualTo(20);
            assertThat(reader.header()).isEqualTo(new Header(FileKind.TABLE, 2, KEY));
            assertThatThrownBy(() -> reader.sectionAt(second + 1, in -> in.readLong("the value")))
                    .isInstanceOf(GyreException.class);
        }
    }
}
