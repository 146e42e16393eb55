package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.GrowingFile;
import dev.gyre.container.IoFunction;
import dev.gyre.container.KeyId;
import dev.gyre.container.Seal;
import dev.gyre.container.SectionLink;
import dev.gyre.container.SectionReader;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.spi.Keys;
import dev.gyre.spi.PlaneColumns;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An open file of an encrypted table; see {@link TableHead} for its layout. It needs no key. Each read checks the
 * checksums of what it reads, and any number of threads may read at once.
 *
 * <p>Each append brings dictionaries of its own. So text is read by {@linkplain #segments segment}: the rows that share
 * their dictionaries, which look like a file of their own.
 */
public final class TableFile implements Closeable {
    private final ContainerReader container;
    /** Absent in format 1. */
    private final @Nullable Seal seal;

    private final boolean authenticated;
    /** One for the first encryption and one for each append; in a segment, one. */
    private final List<TableHead> heads;
    /** The last of them. */
    private final TableHead head;

    private final List<TableHead.GroupEntry> groups;
    private final boolean underPublicKey;
    /** The file of which this is a segment, if it is one. */
    private final @Nullable TableFile whole;

    private final int segment;
    /** The whole file with its heads checked against the seal, kept so that its segments need not each check them. */
    private volatile @Nullable TableFile checked;

    private TableFile(ContainerReader container, @Nullable Seal seal, boolean authenticated) throws IOException {
        this.container = container;
        this.seal = seal;
        this.authenticated = authenticated;
        heads = readHeads(seal == null ? SectionLink.withoutDigest(container.indexOffset()) : seal.root());
        head = heads.getLast();
        groups = heads.stream().flatMap(each -> each.groups().stream()).toList();
        underPublicKey = seal == null ? startsWithPublicBlocks() : !seal.hasTag();
        whole = null;
        segment = 0;
    }

    private TableFile(TableFile whole, int segment) {
        this.whole = whole;
        this.segment = segment;
        container = whole.container;
        seal = whole.seal;
        authenticated = whole.authenticated;
        underPublicKey = whole.underPublicKey;
        head = whole.heads.get(segment);
        heads = List.of(head);
        groups = head.groups();
    }

    private List<TableHead> readHeads(SectionLink last) throws IOException {
        List<TableHead> found = new ArrayList<>();
        for (SectionLink link = last; link != null; link = found.getLast().previous()) {
            TableHead next = section(link, in -> TableHead.read(in, version(), container.salt()));
            if (found.size() > Limits.APPENDS || (!found.isEmpty() && !next.precedes(found.getLast(), link.offset()))) {
                throw container.damaged("its appends do not follow one another");
            }
            found.add(next);
        }
        return found.reversed();
    }

    public static TableFile open(Path file) throws IOException {
        return open(ContainerReader.open(file, FileKind.TABLE));
    }

    /** Takes over the channel. The name is for messages. */
    public static TableFile open(String name, SeekableByteChannel channel) throws IOException {
        return open(ContainerReader.open(name, channel, FileKind.TABLE));
    }

    private static TableFile open(ContainerReader container) throws IOException {
        try {
            return new TableFile(container, container.header().version() == 1 ? null : container.seal(), false);
        } catch (IOException | RuntimeException e) {
            container.close();
            throw e;
        }
    }

    /** Whether a file starts as Gyre's files do, so that it is no text file. */
    public static boolean isGyreFile(Path file) throws IOException {
        return ContainerReader.isContainer(file);
    }

    /**
     * The same open file as its owner reads it. If the file has a tag, that must hold, and the result is {@linkplain
     * #isAuthenticated authenticated}. This reads no rows.
     */
    public TableFile ownedBy(ClientKey key) throws IOException {
        keyId().require(Keys.id(key), name(), "the client key");
        if (whole != null) {
            return new TableFile(whole.ownedBy(key), segment);
        }
        if (seal == null) {
            // Anyone can write format 1, and release 0.1 cannot have had this key.
            if (Keys.isNewerThanFormatOne(key) && (hasDictionaries() || (!underPublicKey && rows() > 0))) {
                throw container.altered();
            }
            return this;
        }
        if (!seal.hasTag()) {
            // Only the client key makes these, and it always makes a tag: someone has taken that off.
            if (head.encodings().contains(ColumnEncoding.PLANES)
                    || hasDictionaries()
                    || schema().columns().stream().anyMatch(Column::fingerprint)) {
                throw container.altered();
            }
            return this;
        }
        if (!seal.holds(Objects.requireNonNull(Encrypter.of(key).sealKey()))) {
            throw container.altered();
        }
        TableFile owned = checked;
        if (owned == null) {
            owned = new TableFile(container, seal, true);
            checked = owned;
        }
        return owned;
    }

    /** The runs of rows that share their dictionaries, in order. There is at least one, and closing any closes all. */
    public List<TableFile> segments() {
        return heads.size() == 1 || !hasDictionaries()
                ? List.of(this)
                : IntStream.range(0, heads.size())
                        .mapToObj(index -> new TableFile(this, index))
                        .toList();
    }

    private boolean hasDictionaries() {
        return !head.dictionaries().isEmpty();
    }

    /** Whether the owner is known to have chosen which of its columns are clear or have fingerprints. */
    public boolean vouchesForSchema() {
        return authenticated && head.confirmed();
    }

    /** Lets {@code content} add sections to this file, at its path. It is given the link to the present head. */
    void extend(Path path, Extension content) throws IOException {
        if (heads.size() > Limits.APPENDS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    name() + " has had " + Limits.APPENDS + " appends, the limit; rewrite it first");
        }
        GrowingFile.extend(
                path,
                container,
                out -> content.write(out, Objects.requireNonNull(seal).root()));
    }

    interface Extension {
        void write(ContainerWriter out, SectionLink previousHead) throws IOException;
    }

    /** Whether the file names this key as its own. */
    public boolean isUnder(ClientKey key) {
        return keyId().matches(Keys.id(key));
    }

    /** Whether all that this returns is checked to be what the owner wrote. */
    public boolean isAuthenticated() {
        return authenticated;
    }

    /** Whether a public key made the file, so that it holds other people's rows. */
    public boolean underPublicKey() {
        return underPublicKey;
    }

    /** Format 1 does not say which key made it, but its blocks show it. */
    private boolean startsWithPublicBlocks() throws IOException {
        int column = head.encodings().indexOf(ColumnEncoding.BLOCKS);
        return column >= 0
                && groups() > 0
                && PlaneColumns.hasPublicBlocks(((ColumnData.Encrypted) read(0, column)).values());
    }

    public String name() {
        return container.name();
    }

    /** The version of the file's format. */
    public int version() {
        return container.header().version();
    }

    public KeyId keyId() {
        return container.header().key();
    }

    public Schema schema() {
        return head.schema();
    }

    public ColumnEncoding encoding(int column) {
        if (column < schema().size()) {
            return head.encodings().get(column);
        }
        return schema().column(column).clear()
                ? ColumnEncoding.CLEAR
                : encoding(schema().companions().get(column - schema().size()).of());
    }

    /** Whether every encrypted column is stored as planes, as a scan needs. */
    public boolean hasPlanes() {
        return !head.encodings().contains(ColumnEncoding.BLOCKS);
    }

    /** In the order of their rows. */
    public List<RowBatch> batches() {
        return heads.stream().flatMap(each -> each.batches().stream()).toList();
    }

    public long rows() {
        return groups.stream().mapToLong(TableHead.GroupEntry::rows).sum();
    }

    /** The number of row groups; none is empty. */
    public int groups() {
        return groups.size();
    }

    public int rows(int group) {
        return groups.get(group).rows();
    }

    public ColumnData read(int group, int column) throws IOException {
        Column declared = schema().column(column);
        int rows = rows(group);
        return section(directory(group).get(column), in -> {
            if (declared.clear()) {
                return new ColumnData.Clear(CellCodec.read(rows, declared.type(), declared.nullable(), in));
            }
            return new ColumnData.Encrypted(
                    readCiphertext(in, column, declared.type().intType(), rows),
                    declared.nullable() ? readCiphertext(in, column, IntType.BOOLEAN, rows) : null);
        });
    }

    /** An encrypted column of a file that {@linkplain #hasPlanes has planes}. */
    public ColumnPlanes planes(int group, int column) throws IOException {
        ColumnData.Encrypted data = (ColumnData.Encrypted) read(group, column);
        return new ColumnPlanes(
                PlaneColumns.planes(data.values()).orElseThrow(),
                data.present() == null
                        ? null
                        : PlaneColumns.planes(data.present()).orElseThrow());
    }

    /** The padded size of a column's dictionary, which no append makes smaller. Every code is below it. */
    public int dictionarySize(int column) {
        return head.dictionary(column).size();
    }

    private TableHead.DictionaryEntry entry(int column) {
        if (heads.size() > 1) {
            throw new IllegalStateException("each segment of " + name() + " has its own dictionaries");
        }
        return head.dictionary(column);
    }

    /** The words of a {@linkplain #segments segment}'s column. */
    public SealedDictionary dictionary(int column) throws IOException {
        SealedDictionary sealed = section(entry(column).sealed(), SealedDictionary::read);
        if (sealed.size() != dictionarySize(column)) {
            throw container.damaged("a dictionary is not of the size that the head gives");
        }
        return sealed;
    }

    /** The encrypted {@linkplain Dictionary#hash hash} of each entry of a column's dictionary. */
    public Ciphertext hashes(int column) throws IOException {
        return section(
                entry(column).hashes(),
                in -> readCiphertext(in, column, IntType.unsigned(Dictionary.HASH_BITS), dictionarySize(column)));
    }

    /** Checks every checksum of the file and, if it is {@linkplain #isAuthenticated authenticated}, every digest. */
    public void verify() throws IOException {
        if (!authenticated) {
            container.verify();
            return;
        }
        for (TableHead each : heads) {
            for (TableHead.DictionaryEntry entry : each.dictionaries().values()) {
                section(entry.sealed(), SectionReader::skipRest);
                section(entry.hashes(), SectionReader::skipRest);
            }
        }
        for (int group = 0; group < groups(); group++) {
            for (SectionLink column : directory(group)) {
                section(column, SectionReader::skipRest);
            }
        }
    }

    @Override
    public void close() throws IOException {
        container.close();
    }

    private <T> T section(SectionLink link, IoFunction<SectionReader, T> content) throws IOException {
        return authenticated ? container.checkedSection(link, content) : container.sectionAt(link.offset(), content);
    }

    private List<SectionLink> directory(int group) throws IOException {
        return section(groups.get(group).directory(), in -> {
            List<SectionLink> columns = new ArrayList<>();
            for (int left = schema().storedSize(); left > 0; left--) {
                columns.add(TableHead.readLink(in, version(), "a column"));
            }
            return columns;
        });
    }

    private Ciphertext readCiphertext(SectionReader in, int column, IntType type, int rows) throws IOException {
        Ciphertext values = Ciphertexts.read(in);
        // A slice of planes must not pass for blocks: the owner's rows could be moved into a file of format 1.
        int scales = PlaneColumns.planes(values)
                .map(planes -> planes.firstRow() == 0 ? planes.scales() : -1)
                .orElse(0);
        if (!values.type().equals(type)
                || values.rows() != rows
                || scales != encoding(column).scales()) {
            throw in.damaged("a column's type, row count or encoding is not the one that the head gives");
        }
        return values;
    }
}
