package dev.gyre.internal;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.DealtKeys;
import dev.gyre.Engine;
import dev.gyre.KeyShare;
import dev.gyre.Program;
import dev.gyre.PublicKey;
import dev.gyre.ServerKey;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.PublicMaterial;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.internal.share.Dealer;
import dev.gyre.internal.share.ShareSecret;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;

/** Wraps and unwraps the API's types, whose constructors and fields are not public. */
public final class Access {
    private static final Inside<Ciphertext, BlockColumn> CIPHERTEXT =
            new Inside<>(Ciphertext.class, "column", BlockColumn.class);
    private static final Inside<ClientKey, OwnerSecrets> CLIENT_KEY =
            new Inside<>(ClientKey.class, "secrets", OwnerSecrets.class);
    private static final Inside<PublicKey, PublicMaterial> PUBLIC_KEY =
            new Inside<>(PublicKey.class, "material", PublicMaterial.class);
    private static final Inside<ServerKey, ServerMaterial> SERVER_KEY =
            new Inside<>(ServerKey.class, "material", ServerMaterial.class);
    private static final Inside<KeyShare, ShareSecret> SHARE =
            new Inside<>(KeyShare.class, "secret", ShareSecret.class);
    private static final Inside<DealtKeys, Dealer.Deal> DEALT =
            new Inside<>(DealtKeys.class, "deal", Dealer.Deal.class);
    private static final Inside<Engine, Scheduler> ENGINE = new Inside<>(Engine.class, "scheduler", Scheduler.class);
    private static final Inside<Program, Graph> PROGRAM = new Inside<>(Program.class, "graph", Graph.class);
    private static final Inside<ServerKey.Feature, Object> FEATURE =
            new Inside<>(ServerKey.Feature.class, "kind", Object.class);

    private Access() {}

    public static BlockColumn column(Ciphertext values) {
        return CIPHERTEXT.get(values);
    }

    public static Ciphertext ciphertext(BlockColumn column) {
        return CIPHERTEXT.wrap(column);
    }

    public static OwnerSecrets secrets(ClientKey key) {
        return CLIENT_KEY.get(key);
    }

    public static ClientKey clientKey(OwnerSecrets secrets) {
        return CLIENT_KEY.wrap(secrets);
    }

    public static PublicMaterial material(PublicKey key) {
        return PUBLIC_KEY.get(key);
    }

    public static PublicKey publicKey(PublicMaterial material) {
        return PUBLIC_KEY.wrap(material);
    }

    public static ServerMaterial material(ServerKey key) {
        return SERVER_KEY.get(key);
    }

    public static ServerKey serverKey(ServerMaterial material) {
        return SERVER_KEY.wrap(material);
    }

    public static ShareSecret secret(KeyShare share) {
        return SHARE.get(share);
    }

    public static DealtKeys dealtKeys(Dealer.Deal deal) {
        return DEALT.wrap(deal);
    }

    public static Scheduler scheduler(Engine engine) {
        return ENGINE.get(engine);
    }

    public static Graph graph(Program program) {
        return PROGRAM.get(program);
    }

    public static KeyKind<?> kind(ServerKey.Feature feature) {
        return (KeyKind<?>) FEATURE.get(feature);
    }

    /** The field of an API type that holds its inside. A module may open its own classes. */
    private static final class Inside<A, I> {
        private final Class<A> api;
        private final Class<I> type;
        private final VarHandle field;

        Inside(Class<A> api, String name, Class<I> type) {
            this.api = api;
            this.type = type;
            try {
                field = MethodHandles.privateLookupIn(api, MethodHandles.lookup())
                        .unreflectVarHandle(api.getDeclaredField(name));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("gyre-core is incomplete", e);
            }
        }

        I get(A outside) {
            return type.cast(field.get(outside));
        }

        A wrap(I inside) {
            try {
                Constructor<A> constructor = api.getDeclaredConstructor(type);
                constructor.setAccessible(true);
                return constructor.newInstance(inside);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("gyre-core is incomplete", e);
            }
        }
    }
}
