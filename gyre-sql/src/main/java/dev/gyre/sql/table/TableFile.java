package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.IntType;
import dev.gyre.internal.Access;
import dev.gyre.internal.io.ContainerReader;
import dev.gyre.internal.io.FileKind;
import dev.gyre.internal.io.KeyId;
import dev.gyre.internal.io.SectionReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;

/**
 * An open file of an encrypted table; see {@link TableIndex} for its layout. It needs no key. Each read checks the
 * checksums of what it reads, and any number of threads may read at once.
 */
public final class TableFile implements Closeable {
    private final ContainerReader container;
    private final TableIndex index;

    private TableFile(ContainerReader container) throws IOException {
        this.container = container;
        try {
            index = container.sectionAt(container.indexOffset(), TableIndex::read);
        } catch (IOException | RuntimeException e) {
            container.close();
            throw e;
        }
    }

    public static TableFile open(Path file) throws IOException {
        return new TableFile(ContainerReader.open(file, FileKind.TABLE));
    }

    /** Takes over the channel. The name is for messages. */
    public static TableFile open(String name, SeekableByteChannel channel) throws IOException {
        return new TableFile(ContainerReader.open(name, channel, FileKind.TABLE));
    }

    public String name() {
        return container.name();
    }

    public KeyId keyId() {
        return container.header().key();
    }

    public Schema schema() {
        return index.schema();
    }

    public long rows() {
        return index.groups().stream().mapToLong(TableIndex.GroupEntry::rows).sum();
    }

    /** The number of row groups; none is empty. */
    public int groups() {
        return index.groups().size();
    }

    public int rows(int group) {
        return index.groups().get(group).rows();
    }

    public ColumnData read(int group, int column) throws IOException {
        long[] offsets = container.sectionAt(
                index.groups().get(group).directoryOffset(),
                in -> in.readWords("a row group's directory", schema().size()));
        return container.sectionAt(offsets[column], in -> readColumn(in, schema().column(column), rows(group)));
    }

    /** The padded size of a column's dictionary. Every code is below it. */
    public int dictionarySize(int column) {
        return index.dictionary(column).size();
    }

    public SealedDictionary dictionary(int column) throws IOException {
        SealedDictionary sealed = container.sectionAt(index.dictionary(column).sealedOffset(), SealedDictionary::read);
        if (sealed.size() != dictionarySize(column)) {
            throw container.damaged("a dictionary is not of the size that the index gives");
        }
        return sealed;
    }

    /** The encrypted {@linkplain Dictionary#hash hash} of each entry of a column's dictionary. */
    public Ciphertext hashes(int column) throws IOException {
        return container.sectionAt(
                index.dictionary(column).hashesOffset(),
                in -> readCiphertext(in, IntType.unsigned(Dictionary.HASH_BITS), dictionarySize(column)));
    }

    /** Checks every checksum of the file. */
    public void verify() throws IOException {
        container.verify();
    }

    @Override
    public void close() throws IOException {
        container.close();
    }

    private static ColumnData readColumn(SectionReader in, Column column, int rows) throws IOException {
        if (column.clear()) {
            return new ColumnData.Clear(CellCodec.read(rows, column.type(), column.nullable(), in));
        }
        return new ColumnData.Encrypted(
                readCiphertext(in, column.type().intType(), rows),
                column.nullable() ? readCiphertext(in, IntType.BOOLEAN, rows) : null);
    }

    private static Ciphertext readCiphertext(SectionReader in, IntType type, int rows) throws IOException {
        Ciphertext ciphertext = Access.readCiphertext(in);
        if (!ciphertext.type().equals(type) || ciphertext.rows() != rows) {
            throw in.damaged("a column's type or row count is not the one that the index gives");
        }
        return ciphertext;
    }
}
