package dev.gyre.internal;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.Engine;
import dev.gyre.Program;
import dev.gyre.PublicKey;
import dev.gyre.ServerKey;
import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.ColumnFormat;
import dev.gyre.internal.io.KeyId;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.PublicMaterial;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.schedule.Scheduler;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.Map;

/** Wraps and unwraps the API's types, whose constructors and fields are not public. */
public final class Access {
    /** Implemented inside the API's package. */
    public interface Bridge {
        BlockColumn column(Ciphertext values);

        OwnerSecrets secrets(ClientKey key);

        KeyId keyId(EncryptionKey key);

        ServerMaterial material(ServerKey key);

        PublicMaterial material(PublicKey key);

        Scheduler scheduler(Engine engine);

        Graph graph(Program program);

        Ciphertext wrap(BlockColumn column);

        ClientKey wrap(OwnerSecrets secrets);

        PublicKey wrap(PublicMaterial material);

        ServerKey wrap(ServerMaterial material);
    }

    private static final Bridge BRIDGE = findBridge();

    private Access() {}

    private static Bridge findBridge() {
        try {
            Class<?> holder = Class.forName("dev.gyre.Internals");
            return (Bridge) MethodHandles.privateLookupIn(holder, MethodHandles.lookup())
                    .findStaticVarHandle(holder, "BRIDGE", Bridge.class)
                    .get();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("gyre-core is incomplete", e);
        }
    }

    public static BlockColumn column(Ciphertext values) {
        return BRIDGE.column(values);
    }

    public static OwnerSecrets secrets(ClientKey key) {
        return BRIDGE.secrets(key);
    }

    static PublicMaterial material(PublicKey key) {
        return BRIDGE.material(key);
    }

    public static ServerMaterial material(ServerKey key) {
        return BRIDGE.material(key);
    }

    public static Scheduler scheduler(Engine engine) {
        return BRIDGE.scheduler(engine);
    }

    /** The steps of a program without arrays, for so many rows at once on a device of this width. */
    public static Routine routine(Program program, long rows, long width) {
        return Compiler.compile(BRIDGE.graph(program), rows, width, Map.of());
    }

    public static Ciphertext ciphertext(BlockColumn column) {
        return BRIDGE.wrap(column);
    }

    public static ClientKey clientKey(OwnerSecrets secrets) {
        return BRIDGE.wrap(secrets);
    }

    public static PublicKey publicKey(PublicMaterial material) {
        return BRIDGE.wrap(material);
    }

    public static ServerKey serverKey(ServerMaterial material) {
        return BRIDGE.wrap(material);
    }

    /** A key under which nothing is encrypted, and whose engines run the simulated kernels. */
    public static ClientKey simulatedKey() {
        return clientKey(OwnerSecrets.simulated());
    }

    public static KeyId keyId(EncryptionKey key) {
        return BRIDGE.keyId(key);
    }

    public static KeyId keyId(ServerKey key) {
        return material(key).id();
    }

    public static KeyId keyId(Engine engine) {
        return scheduler(engine).key().id();
    }

    /** See {@link OwnerSecrets#derive}. */
    public static byte[] derive(ClientKey key, String label) {
        return secrets(key).derive(label);
    }

    /** Writes values that are clear, or under the key that the file's header names. */
    public static void write(Ciphertext values, SectionWriter out) throws IOException {
        ColumnFormat.write(column(values), out);
    }

    public static Ciphertext readCiphertext(SectionReader in) throws IOException {
        return ciphertext(ColumnFormat.read(in));
    }
}
