package dev.gyre.server.store;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.container.KeyId;
import dev.gyre.server.api.TableOutline;
import dev.gyre.sql.table.Table;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

/** One state of an owner's keys and tables. Its files stay on the disk until it is closed, whatever is dropped meanwhile. */
public final class Snapshot implements Closeable {
    private final OwnerStore store;
    private final Manifest manifest;

    Snapshot(OwnerStore store, Manifest manifest) {
        this.store = store;
        this.manifest = manifest;
    }

    public Manifest manifest() {
        return manifest;
    }

    /** Opens a table, for the caller to close. */
    public Table open(String name) throws IOException {
        return store.open(manifest.table(name));
    }

    /** Writes what the owner needs of a table to prepare a query. */
    public void outline(String name, OutputStream out) throws IOException {
        for (Manifest.StoredFile file : manifest.table(name).files()) {
            TableOutline.write(store.path(file.file()), out);
        }
    }

    /** Refuses a table with contributors' rows: the result of a prepared query holds more than its answer. */
    public void requireOwn(String name) {
        if (manifest.table(name).info().publicKey()) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED,
                    "the table " + name
                            + " holds other people's rows, and the server can give the answer alone only if it reads the query's constants",
                    Remedy.of("let it read them", Remedy.Setting.PLAIN),
                    Remedy.of("have its operator allow results that hold more", Remedy.Setting.REVEAL, "rows"));
        }
    }

    /** The file of the server key for what is under this key. */
    public Path serverKey(KeyId key) throws IOException {
        return store.path(store.keyFor(key, manifest)
                .orElseThrow(() -> new GyreException(
                        ErrorCode.MISSING_KEY,
                        "the server has no server key for key " + key + ", which the table is under; push it"))
                .file());
    }

    /** A table's file, counted from 1, for its owner to download. Contributors' rows are not the owner's to read. */
    public Path ownFile(String name, int number) {
        List<Manifest.StoredFile> files = manifest.table(name).files();
        if (number < 1 || number > files.size()) {
            throw new GyreException(
                    ErrorCode.NOT_FOUND, "the files of " + name + " are numbered from 1 to " + files.size());
        }
        if (files.get(number - 1).publicKey()) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED,
                    "file " + number + " of " + name
                            + " was made with a public key: it holds other people's rows, and is never given out");
        }
        return store.path(files.get(number - 1).file());
    }

    @Override
    public void close() throws IOException {
        store.release(this);
    }
}
