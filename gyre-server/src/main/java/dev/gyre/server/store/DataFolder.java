package dev.gyre.server.store;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.container.IoFunction;
import dev.gyre.container.WriteLock;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A server's folder, which one server has open at a time. */
public final class DataFolder implements Closeable {
    private final Path ownersFolder;
    private final ServiceLimits limits;
    private final IoFunction<Path, ServerKey> keyReader;
    private final TokenFolder tokens;
    private final WriteLock lock;
    private final Map<String, OwnerStore> owners = new HashMap<>();

    /** Makes the folder if there is none, and clears away what a killed server left unfinished. */
    public DataFolder(Path folder, ServiceLimits limits, IoFunction<Path, ServerKey> keyReader) throws IOException {
        this.limits = limits;
        this.keyReader = keyReader;
        tokens = new TokenFolder(folder);
        ownersFolder = Folders.create(folder.resolve("owners"));
        try {
            lock = WriteLock.acquire(folder.resolve("server"));
        } catch (GyreException e) {
            throw new GyreException(
                    ErrorCode.IN_USE, "another server is using " + folder + "; stop it, or name another folder", e);
        }
        try {
            for (Path owner : Folders.list(ownersFolder)) {
                if (Files.isDirectory(owner)) {
                    owners.put(Folders.name(owner), new OwnerStore(owner, limits, keyReader));
                }
            }
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    public TokenFolder tokens() {
        return tokens;
    }

    /** An owner's folder, which is made at its first use. */
    public synchronized OwnerStore owner(String name) throws IOException {
        OwnerStore owner = owners.get(name);
        if (owner == null) {
            owner = new OwnerStore(ownersFolder.resolve(TokenFolder.owner(name)), limits, keyReader);
            owners.put(name, owner);
        }
        return owner;
    }

    public synchronized List<OwnerStore> owners() {
        return List.copyOf(owners.values());
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
