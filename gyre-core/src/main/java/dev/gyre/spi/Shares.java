package dev.gyre.spi;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.DealtKeys;
import dev.gyre.Engine;
import dev.gyre.KeyShare;
import dev.gyre.ServerKey;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.IoConsumer;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.share.CombinedParts;
import dev.gyre.internal.share.Dealer;
import dev.gyre.internal.share.PartWriter;
import dev.gyre.internal.share.SignedFile;
import dev.gyre.internal.share.SigningKey;
import dev.gyre.tfhe.share.Replication;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Keys in shares, for the modules above: signing a result, and then making and combining its parts. */
public final class Shares {
    private Shares() {}

    /** Shares out a given key, such as a simulated one, under a new id. */
    public static DealtKeys deal(int threshold, int parties, ClientKey whole) {
        return Access.dealtKeys(Dealer.deal(new Replication(threshold, parties), Access.secrets(whole)));
    }

    /** Whether it is for a key in shares, whose results must be signed, and in the form that shares decrypt. */
    public static boolean signs(ServerKey key) {
        return Access.material(key).has(SigningKey.KIND);
    }

    public static boolean signs(Engine engine) {
        return Access.scheduler(engine).key().has(SigningKey.KIND);
    }

    /**
     * Signs the result that {@code content} writes. Shares will open every value in it, so it must be the server's own work
     * on the query that it states.
     *
     * @param remarks what else the server tells the shares' holders
     */
    public static void sign(Engine engine, List<String> remarks, OutputStream out, IoConsumer<OutputStream> content)
            throws IOException {
        ServerMaterial key = Access.scheduler(engine).key();
        SignedFile.write(
                out, FileKind.SIGNED_RESULT, key.id(), key.key(SigningKey.KIND).get(), remarks, content);
    }

    /** Checks a result's signature, and copies what was signed. That may be used only if this returns. */
    public static Verified verify(Path file, OutputStream content) throws IOException {
        return new Verified(SignedFile.read(ContainerReader.open(file, FileKind.SIGNED_RESULT), content));
    }

    /** A result that has the signature of its key's server. */
    public static final class Verified {
        private final SignedFile file;

        private Verified(SignedFile file) {
            this.file = file;
        }

        public List<String> remarks() {
            return file.remarks();
        }

        public int threshold() {
            return file.committee().sharing().threshold();
        }

        public int parties() {
            return file.committee().sharing().parties();
        }

        /** Refuses a share of another key. */
        public void requireKey(KeyShare share) {
            PartWriter.requireOwn(Access.secret(share), file);
        }

        /** Writes a part. {@code columns} gives each encrypted column of the signed content to the consumer that it gets. */
        public void writePart(KeyShare share, OutputStream out, IoConsumer<IoConsumer<Ciphertext>> columns)
                throws IOException {
            PartWriter.write(
                    Access.secret(share), file, out, part -> columns.accept(values -> part.add(Access.column(values))));
        }

        /** Checks the parts, and gives what decrypts this result's columns. */
        public Function<Ciphertext, List<BigInteger>> combine(List<Path> parts) throws IOException {
            CombinedParts combined = new CombinedParts(file, parts);
            return values -> Access.column(values).decrypt(combined);
        }
    }
}
