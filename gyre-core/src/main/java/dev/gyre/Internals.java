package dev.gyre;

import dev.gyre.internal.Access;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.io.KeyId;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.PublicMaterial;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.schedule.Scheduler;

/** This package's side of {@link Access}, which finds it by name. */
final class Internals implements Access.Bridge {
    static final Access.Bridge BRIDGE = new Internals();

    private Internals() {}

    @Override
    public BlockColumn column(Ciphertext values) {
        return values.column();
    }

    @Override
    public OwnerSecrets secrets(ClientKey key) {
        return key.secrets();
    }

    @Override
    public KeyId keyId(EncryptionKey key) {
        return key.id();
    }

    @Override
    public PublicMaterial material(PublicKey key) {
        return key.material();
    }

    @Override
    public ServerMaterial material(ServerKey key) {
        return key.material();
    }

    @Override
    public Scheduler scheduler(Engine engine) {
        return engine.scheduler();
    }

    @Override
    public Graph graph(Program program) {
        return program.graph();
    }

    @Override
    public Ciphertext wrap(BlockColumn column) {
        return new Ciphertext(column);
    }

    @Override
    public ClientKey wrap(OwnerSecrets secrets) {
        return new ClientKey(secrets);
    }

    @Override
    public PublicKey wrap(PublicMaterial material) {
        return new PublicKey(material);
    }

    @Override
    public ServerKey wrap(ServerMaterial material) {
        return new ServerKey(material);
    }
}
