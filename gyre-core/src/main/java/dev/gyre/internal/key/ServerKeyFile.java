package dev.gyre.internal.key;

import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.SectionReader;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A server key in a file. Version 2 has a section with the number of keys, and then a section for each: its tag, and its
 * arrays with their lengths. So a reader can pass over a kind that it does not know, and write it out again.
 */
public final class ServerKeyFile {
    private static final int MAX_KEYS = 64;
    private static final int MAX_TAG_BYTES = 32;
    private static final int MAX_ARRAYS = 1024;
    private static final int MAX_SEED_BYTES = 64;
    private static final int SKIP_BYTES = 1 << 16;

    @SuppressWarnings("ArrayRecordComponent")
    private record ReadRows(byte[] seed, long[] bodies) {}

    private ServerKeyFile() {}

    public static void write(ServerMaterial keys, OutputStream out) throws IOException {
        ContainerWriter file = new ContainerWriter(out, FileKind.SERVER_KEY, keys.id());
        long first = file.section(section -> section.writeInt(keys.entries().size()));
        for (KeyEntry entry : keys.entries()) {
            List<KeyEntry.RawRows> arrays = entry.arrays();
            file.section(section -> {
                section.writeString(entry.tag());
                section.writeInt(arrays.size());
                for (KeyEntry.RawRows array : arrays) {
                    section.writeBytes(array.seed().toArray(ValueLayout.JAVA_BYTE));
                    section.writeLong(array.bodies().byteSize() / Long.BYTES);
                    section.writeRaw(array.bodies());
                }
            });
        }
        file.finish(first);
    }

    /**
     * Checks a whole file, and leaves each key in it until its first use. The file stays open until the keys are garbage,
     * so it may be deleted or replaced meanwhile.
     *
     * @param known the optional kinds that version 1 may hold
     */
    public static ServerMaterial open(Path path, List<KeyKind<?>> known) throws IOException {
        ContainerReader file = ContainerReader.open(path, FileKind.SERVER_KEY);
        if (file.header().version() == 1) {
            return file.readWhole(in -> readVersion1(in, known));
        }
        if (!Files.isRegularFile(path)) {
            try (file) {
                return readVersion2(file, false);
            }
        }
        try {
            return readVersion2(file, true);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** Reads all keys from a stream, and leaves it open just behind them. */
    public static ServerMaterial read(InputStream in, List<KeyKind<?>> known) throws IOException {
        ContainerReader file = ContainerReader.of("the stream", in, FileKind.SERVER_KEY);
        return file.header().version() == 1
                ? file.readWhole(section -> readVersion1(section, known))
                : readVersion2(file, false);
    }

    private static ServerMaterial readVersion2(ContainerReader file, boolean later) throws IOException {
        List<KeyEntry> entries = new ArrayList<>();
        Parameters parameters = KnownParameters.of(file.header().key(), file.name());
        for (int left = file.section(in -> in.readInt("the number of keys", 1, MAX_KEYS)); left > 0; left--) {
            long offset = file.position();
            entries.add(file.section(in -> {
                String tag = readTag(in);
                List<ReadRows> arrays = readArrays(in, !later);
                return new StoredEntry(tag, file, later ? () -> readAt(file, offset) : () -> arrays);
            }));
        }
        file.finish();
        ServerMaterial keys = new ServerMaterial(file.header().key(), parameters, entries);
        if (keys.entries().size() < entries.size()) {
            throw file.damaged("it has two keys of one kind");
        }
        return keys;
    }

    private static String readTag(SectionReader in) throws IOException {
        return in.readString("a key's tag", MAX_TAG_BYTES);
    }

    /** Unless {@code keep}, it passes over the bodies, and gives nothing. */
    private static List<ReadRows> readArrays(SectionReader in, boolean keep) throws IOException {
        List<ReadRows> arrays = new ArrayList<>();
        MemorySegment skipped = MemorySegment.ofArray(new byte[SKIP_BYTES]);
        for (int left = in.readInt("the number of a key's arrays", 0, MAX_ARRAYS); left > 0; left--) {
            byte[] seed = in.readBytes("the seed of a key", MAX_SEED_BYTES);
            long words = in.readLong("the length of a key", 0, Integer.MAX_VALUE);
            if (keep) {
                arrays.add(new ReadRows(seed, in.readWords("a key", words)));
            } else {
                for (long bytes = words * Long.BYTES; bytes > 0; bytes -= SKIP_BYTES) {
                    in.readRaw("a key", skipped.asSlice(0, Math.min(bytes, SKIP_BYTES)));
                }
            }
        }
        return arrays;
    }

    /** On a thread of its own: an interrupt that cancels one run would close the file for all runs. */
    private static List<ReadRows> readAt(ContainerReader file, long offset) {
        Supplier<List<ReadRows>> read = () -> {
            try {
                return file.sectionAt(offset, in -> {
                    readTag(in);
                    return readArrays(in, true);
                });
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        try {
            return CompletableFuture.supplyAsync(read, Thread::startVirtualThread)
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Version 1 is one section with no lengths: the bootstrap keys, a count, and each further key behind its tag. */
    private static ServerMaterial readVersion1(SectionReader in, List<KeyKind<?>> known) throws IOException {
        Parameters parameters = KnownParameters.of(in.key(), in.fileName());
        List<KeyEntry> entries = new ArrayList<>(List.of(readVersion1(in, BootstrapKeys.KIND, parameters)));
        for (int left = in.readInt("the number of optional keys", 0, MAX_KEYS); left > 0; left--) {
            String tag = readTag(in);
            KeyKind<?> kind = known.stream()
                    .filter(each -> each.tag().equals(tag))
                    .findFirst()
                    .orElseThrow(() -> in.damaged("it holds a key of an unknown kind"));
            entries.add(readVersion1(in, kind, parameters));
        }
        return new ServerMaterial(in.key(), parameters, entries);
    }

    private static <K> KeyEntry readVersion1(SectionReader in, KeyKind<K> kind, Parameters parameters)
            throws IOException {
        String field = "the " + kind.tag() + " key";
        List<StoredRows> stored = new ArrayList<>();
        for (long words : kind.bodyWords(parameters)) {
            stored.add(new StoredRows(in.readSeed(field), in.readWords(field, words)));
        }
        return KeyEntry.of(kind, kind.assemble(parameters, stored));
    }

    private static final class StoredEntry extends KeyEntry {
        private final ContainerReader file;
        private final Supplier<List<ReadRows>> source;
        private @Nullable Object key;

        StoredEntry(String tag, ContainerReader file, Supplier<List<ReadRows>> source) {
            super(tag);
            this.file = file;
            this.source = source;
        }

        @Override
        synchronized Object key(KeyKind<?> kind, Parameters parameters) {
            if (key == null) {
                List<ReadRows> arrays = source.get();
                if (!arrays.stream()
                        .map(array -> (long) array.bodies().length)
                        .toList()
                        .equals(kind.bodyWords(parameters))) {
                    throw file.damaged("the " + tag() + " key does not have the size of its parameters");
                }
                key = kind.assemble(
                        parameters, arrays.stream().map(this::seeded).toList());
            }
            return key;
        }

        private StoredRows seeded(ReadRows array) {
            try {
                return new StoredRows(MaskSeed.decode(array.seed()), array.bodies());
            } catch (IllegalArgumentException e) {
                throw file.damaged("the seed of the " + tag() + " key is bad: " + e.getMessage());
            }
        }

        @Override
        List<RawRows> arrays() {
            return source.get().stream()
                    .map(array ->
                            new RawRows(MemorySegment.ofArray(array.seed()), MemorySegment.ofArray(array.bodies())))
                    .toList();
        }
    }
}
