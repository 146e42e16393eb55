package dev.gyre.server.client;

import static dev.gyre.server.client.ServerConnection.escape;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.server.api.KeyInfo;
import dev.gyre.server.api.NewToken;
import dev.gyre.server.api.TableInfo;
import dev.gyre.server.api.TokenInfo;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An owner's keys, tables and tokens on a server. It needs no secret key. */
public record RemoteStore(ServerConnection server) {
    /** What a file is to be to its table. */
    public enum Placing {
        CREATE,
        REPLACE,
        ADD
    }

    /** The kind of a file that may be pushed. Any other is refused here, before the server hears of it. */
    public static FileKind pushable(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new GyreException(file + " is not a regular file");
        }
        try (SeekableByteChannel channel = Files.newByteChannel(file)) {
            FileKind kind = ContainerReader.claimedKind(channel).orElse(null);
            if (kind == FileKind.CLIENT_KEY) {
                throw new GyreException(
                        ErrorCode.NOT_PERMITTED,
                        file
                                + " is a client key, which decrypts everything and must never reach a server. Nothing was sent; push the server key");
            } else if (kind != FileKind.SERVER_KEY && kind != FileKind.TABLE) {
                throw new GyreException(file + " is " + (kind == null ? "not one of Gyre's files" : kind.description())
                        + ", and a server takes only server keys and encrypted tables. Nothing was sent");
            }
            // This finds a file that is cut short.
            ContainerReader.open(file, kind).close();
            return kind;
        }
    }

    /** Progress is in bytes. */
    public KeyInfo pushKey(Path file, Progress progress) throws IOException {
        return server.call(upload("POST", "keys", file, progress), KeyInfo.class);
    }

    /** Progress is in bytes. */
    public void pushTable(String name, Placing placing, Path file, Progress progress) throws IOException {
        String path = "tables/" + escape(name);
        server.call(
                placing == Placing.ADD
                        ? upload("POST", path + "/files", file, progress)
                        : upload("PUT", path + "?replace=" + (placing == Placing.REPLACE), file, progress));
    }

    /** Asks first whether the file would be taken, so that a refusal does not wait for gigabytes. */
    private HttpRequest.Builder upload(String method, String path, Path file, Progress progress) throws IOException {
        pushable(file);
        long size = Files.size(file);
        server.call(server.request(path + (path.contains("?") ? "&" : "?") + "check=" + size)
                .method(method, BodyPublishers.noBody()));
        return server.request(path)
                .method(
                        method,
                        BodyPublishers.fromPublisher(
                                BodyPublishers.ofInputStream(() -> reporting(file, size, progress)), size));
    }

    private static InputStream reporting(Path file, long size, Progress progress) {
        try {
            return new FilterInputStream(Files.newInputStream(file)) {
                private long sent;

                @Override
                public int read(byte[] bytes, int offset, int length) throws IOException {
                    int count = in.read(bytes, offset, length);
                    sent += Math.max(0, count);
                    progress.report(sent, size);
                    return count;
                }
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<TableInfo> tables() throws IOException {
        return List.of(server.call(server.request("tables"), TableInfo[].class));
    }

    public TableInfo table(String name) throws IOException {
        return server.call(server.request("tables/" + escape(name)), TableInfo.class);
    }

    /** Copies one file of a table, counted from 1. */
    public void download(TableInfo table, int number, OutputStream out) throws IOException {
        try (InputStream in = server.send(server.request(
                        "tables/" + escape(table.name()) + "/files/" + number + "?version=" + escape(table.version())))
                .body()) {
            in.transferTo(out);
        }
    }

    public void dropTable(String name) throws IOException {
        server.call(server.request("tables/" + escape(name)).DELETE());
    }

    public List<KeyInfo> keys() throws IOException {
        return List.of(server.call(server.request("keys"), KeyInfo[].class));
    }

    public void dropKey(String id) throws IOException {
        server.call(server.request("keys/" + escape(id)).DELETE());
    }

    /** What this connection's own token allows. */
    public TokenInfo token() throws IOException {
        return server.call(server.request("token"), TokenInfo.class);
    }

    public List<TokenInfo> tokens() throws IOException {
        return List.of(server.call(server.request("tokens"), TokenInfo[].class));
    }

    /** A token that may only add files to this table. */
    public NewToken inviteContributor(String table) throws IOException {
        return server.call(
                server.request("tokens?table=" + escape(table)).POST(BodyPublishers.noBody()), NewToken.class);
    }

    public void revoke(String id) throws IOException {
        server.call(server.request("tokens/" + escape(id)).DELETE());
    }
}
