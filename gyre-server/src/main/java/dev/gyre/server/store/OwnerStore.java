package dev.gyre.server.store;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.ServerKey;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.IoFunction;
import dev.gyre.container.KeyId;
import dev.gyre.server.api.ColumnInfo;
import dev.gyre.server.api.Json;
import dev.gyre.server.api.KeyInfo;
import dev.gyre.server.api.TableInfo;
import dev.gyre.server.store.Manifest.StoredFile;
import dev.gyre.server.store.Manifest.StoredKey;
import dev.gyre.server.store.Manifest.StoredTable;
import dev.gyre.spi.Keys;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One owner's folder. Uploads stream to the disk and are checked side by side; only the change of the manifest takes turns. */
public final class OwnerStore {
    private static final String UPLOAD = "the upload";
    private static final int HEADER_BYTES = 1 << 20;

    /** What an uploaded file is to be to its table. */
    public enum Change {
        /** The first file of a table that must not exist. */
        CREATE,
        /** The only file, in place of any that there are. */
        REPLACE,
        /** One more file, or the first. */
        ADD,
        /** As {@link #ADD}, but from a contributor: it must be under the public key of one of the owner's server keys. */
        CONTRIBUTE
    }

    private final Path folder;
    private final Path files;
    private final Path manifestFile;
    private final ServiceLimits limits;
    private final IoFunction<Path, ServerKey> keyReader;
    private final Quota quota;
    private final Set<Snapshot> snapshots = new HashSet<>();

    /** Files that have left the manifest, and that a snapshot may still need. */
    private final Set<String> dropped = new HashSet<>();

    private Manifest manifest;

    /** Deletes what a killed server had written and not yet put in the manifest. */
    OwnerStore(Path folder, ServiceLimits limits, IoFunction<Path, ServerKey> keyReader) throws IOException {
        this.folder = Folders.create(folder);
        this.limits = limits;
        this.keyReader = keyReader;
        quota = new Quota(limits.ownerBytes());
        files = folder.resolve("files");
        manifestFile = folder.resolve("manifest.json");
        if (!Files.exists(files) && !Files.exists(manifestFile)) {
            AtomicFile.replaceSecret(manifestFile, out -> out.write(Json.write(Manifest.EMPTY)));
        }
        manifest = Json.read(manifestFile.toString(), Files.readAllBytes(manifestFile), Manifest.class);
        if (manifest.format() != Manifest.EMPTY.format()) {
            throw new GyreException(
                    ErrorCode.NEWER_FORMAT, manifestFile + " is of a format that this release does not know");
        }
        Folders.deleteUnfinished(folder);
        Folders.deleteUnfinished(Folders.create(files));
        Set<String> named = manifest.files();
        // This throws if a file is missing, as after a partial restore, before anything is deleted.
        for (String file : named) {
            quota.count(path(file));
        }
        for (Path file : Folders.list(files)) {
            if (!named.contains(Folders.name(file))) {
                Files.delete(file);
            }
        }
    }

    public String name() {
        return Folders.name(folder);
    }

    public Path folder() {
        return folder;
    }

    public Quota quota() {
        return quota;
    }

    public synchronized Manifest manifest() {
        return manifest;
    }

    /** The present state, but with some tables {@linkplain Manifest#at at earlier versions}. */
    public synchronized Snapshot snapshot(Set<String> versions) {
        Snapshot snapshot = new Snapshot(this, manifest.at(versions));
        snapshots.add(snapshot);
        return snapshot;
    }

    /** Refuses an upload of so many bytes. */
    public void requireRoom(long bytes) {
        quota.requireRoom(bytes, limits.uploadBytes());
    }

    /** Stores a server key, in place of one with the same id. */
    public KeyInfo putKey(InputStream body) throws IOException {
        return receive(body, FileKind.SERVER_KEY, file -> {
            try (ContainerReader reader = ContainerReader.open(UPLOAD, Files.newByteChannel(file))) {
                reader.verify();
            }
            String id;
            try {
                id = Keys.id(keyReader.apply(file)).toString();
            } catch (GyreException e) {
                throw new GyreException(e.code(), e.reason().replace(file.toString(), UPLOAD), e);
            }
            StoredKey key = new StoredKey(id, Folders.name(file), Files.size(file));
            synchronized (this) {
                List<StoredKey> keys = new ArrayList<>(keysBut(id));
                if (keys.size() >= ServiceLimits.KEYS) {
                    throw ServiceLimits.exceeded("an owner's server keys", ServiceLimits.KEYS);
                }
                keys.add(key);
                commit(manifest.withKeys(keys));
            }
            return key.info();
        });
    }

    public synchronized void dropKey(String id) throws IOException {
        if (keysBut(id).size() == manifest.keys().size()) {
            throw new GyreException(ErrorCode.NOT_FOUND, "no server key has that id");
        }
        commit(manifest.withKeys(keysBut(id)));
    }

    /** Refuses a change, if that can be done without its file. */
    public synchronized void requireAllowed(String name, Change change) {
        Manifest.requireName(name);
        StoredTable table = manifest.find(name).orElse(null);
        if (table == null) {
            if (manifest.tables().size() >= ServiceLimits.TABLES) {
                throw ServiceLimits.exceeded("an owner's tables", ServiceLimits.TABLES);
            }
        } else if (change == Change.CREATE) {
            throw new GyreException(
                    ErrorCode.ALREADY_EXISTS,
                    "the server has a table " + table.name() + " already",
                    Remedy.of("add the file to it", Remedy.Setting.APPEND),
                    Remedy.of("replace it", Remedy.Setting.FORCE));
        } else if (change != Change.REPLACE && table.files().size() >= ServiceLimits.FILES) {
            throw ServiceLimits.exceeded("a table's files", ServiceLimits.FILES);
        }
    }

    /** Stores a table's file, if every part of it can be read and it fits the table's other files. */
    public TableInfo putTable(String name, Change change, InputStream body) throws IOException {
        requireAllowed(name, change);
        return receive(body, FileKind.TABLE, path -> {
            try (TableFile file = TableFile.open(UPLOAD, Files.newByteChannel(path))) {
                if (change == Change.CONTRIBUTE) {
                    requireContribution(file);
                }
                readAll(file);
                StoredFile stored =
                        new StoredFile(Folders.name(path), Files.size(path), file.rows(), file.underPublicKey());
                synchronized (this) {
                    requireAllowed(name, change);
                    StoredTable table = manifest.find(name)
                            .filter(_ -> change != Change.REPLACE)
                            .orElseGet(() -> new StoredTable(
                                    name,
                                    file.keyId().toString(),
                                    file.schema().columns().stream()
                                            .map(ColumnInfo::of)
                                            .toList(),
                                    List.of()))
                            .plus(stored);
                    open(table, stored).close();
                    commit(manifest.with(table));
                    return table.info();
                }
            }
        });
    }

    public synchronized void dropTable(String name) throws IOException {
        commit(manifest.without(manifest.table(name).name()));
    }

    Path path(String file) {
        return files.resolve(file);
    }

    Table open(StoredTable table) throws IOException {
        return open(table, null);
    }

    /** Messages name the files by their place in the table, and never by their paths. */
    private Table open(StoredTable table, @Nullable StoredFile upload) throws IOException {
        return Table.open(
                table.files(),
                file -> TableFile.open(
                        file.equals(upload)
                                ? UPLOAD
                                : "file " + (table.files().indexOf(file) + 1) + " of " + table.name(),
                        Files.newByteChannel(path(file.file()))));
    }

    Optional<StoredKey> keyFor(KeyId key, Manifest state) throws IOException {
        for (StoredKey stored : state.keys().reversed()) {
            try (ContainerReader reader = ContainerReader.open(path(stored.file()))) {
                if (key.matches(reader.header().key())) {
                    return Optional.of(stored);
                }
            }
        }
        return Optional.empty();
    }

    synchronized void release(Snapshot snapshot) throws IOException {
        snapshots.remove(snapshot);
        deleteDropped();
    }

    private List<StoredKey> keysBut(String id) {
        return manifest.keys().stream().filter(key -> !key.id().equals(id)).toList();
    }

    private synchronized void requireContribution(TableFile file) throws IOException {
        if (!file.underPublicKey()) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED, "a contributor's file must be encrypted with the owner's public key");
        }
        if (keyFor(file.keyId(), manifest).isEmpty()) {
            throw new GyreException(
                    ErrorCode.WRONG_KEY,
                    "the upload is under key " + file.keyId() + ", for which the owner has pushed no server key");
        }
    }

    /** A file with good checksums and a malformed column would fail every later query on its table. */
    private static void readAll(TableFile file) throws IOException {
        file.verify();
        for (TableFile segment : file.segments()) {
            readColumns(segment);
        }
    }

    private static void readColumns(TableFile file) throws IOException {
        for (int column = 0; column < file.schema().storedSize(); column++) {
            if (file.schema().column(column).hasDictionary()) {
                file.dictionary(column);
                file.hashes(column);
            }
            for (int group = 0; group < file.groups(); group++) {
                file.read(group, column);
            }
        }
    }

    /** Reads the header first, so that a client key never reaches the disk. The file stays only if the manifest takes it. */
    private <T> T receive(InputStream body, FileKind kind, IoFunction<Path, T> accept) throws IOException {
        InputStream in = new BufferedInputStream(body, 1 << 16);
        in.mark(HEADER_BYTES);
        ContainerReader.of(UPLOAD, in, kind).close();
        in.reset();
        Path file = path(UUID.randomUUID().toString());
        quota.write(file, limits.uploadBytes(), in::transferTo);
        try {
            return accept.apply(file);
        } catch (IOException | RuntimeException e) {
            if (!manifest().files().contains(Folders.name(file))) {
                quota.delete(file);
            }
            throw e;
        }
    }

    private void commit(Manifest next) throws IOException {
        AtomicFile.replaceSecret(manifestFile, out -> out.write(Json.write(next)));
        dropped.addAll(manifest.files());
        dropped.removeAll(next.files());
        manifest = next;
        deleteDropped();
    }

    private void deleteDropped() throws IOException {
        if (!dropped.isEmpty()) {
            Set<String> unused = new HashSet<>(dropped);
            snapshots.forEach(snapshot -> unused.removeAll(snapshot.manifest().files()));
            for (String file : unused) {
                quota.delete(path(file));
                dropped.remove(file);
            }
        }
    }
}
