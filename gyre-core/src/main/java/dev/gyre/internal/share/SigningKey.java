package dev.gyre.internal.share;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.key.StoredRows;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;

/** The kind that makes a server key one for shares. Its one array is the committee and then the secret, with no masks. */
public enum SigningKey implements KeyKind<Signer> {
    KIND;

    private static final int BYTES = Committee.BYTES + Signer.KEY_BYTES;

    @Override
    public String tag() {
        return "signing";
    }

    @Override
    public Signer generate(OwnerSecrets owner) {
        throw new IllegalStateException("signing keys are made before the secrets, whose id they give");
    }

    @Override
    public List<SeededRows> rows(Signer signer) {
        long[] words = new long[BYTES / Long.BYTES];
        MemorySegment.ofArray(words).copyFrom(MemorySegment.ofArray(signer.committee.encoded()));
        MemorySegment.ofArray(words).asSlice(Committee.BYTES).copyFrom(MemorySegment.ofArray(signer.key));
        return List.of(new SeededRows(GlweShape.lwe(1), new MaskSeed.AesCtr(Bits128.ZERO), words));
    }

    @Override
    public List<Long> bodyWords(Parameters parameters) {
        return List.of((long) BYTES / Long.BYTES);
    }

    @Override
    public Signer assemble(Parameters parameters, List<StoredRows> stored) {
        byte[] bytes = MemorySegment.ofArray(stored.getFirst().bodies()).toArray(ValueLayout.JAVA_BYTE);
        return new Signer(
                new Committee(Arrays.copyOf(bytes, Committee.BYTES)),
                Committee.SERVER,
                Arrays.copyOfRange(bytes, Committee.BYTES, BYTES));
    }

    @Override
    public long deviceBytes(Backend backend, ServerMaterial keys) {
        return 0;
    }

    @Override
    public GyreException missing() {
        return new GyreException(ErrorCode.MISSING_KEY, "this server key is not for a key in shares");
    }
}
