package dev.gyre.tfhe.cpu;

import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Residence;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.Workers;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.ContentHash;
import dev.gyre.tfhe.KeyswitchKey;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Keys in a host device's cache, converted on all its threads at first use. There is a copy for each of its nodes. */
record ResidentKeys(HostDevice device, Layout layout) {
    /** A bootstrap key starts on a page, so that each run of it that a kernel reads lies in one. */
    static final long PAGE = 4096;

    private record SwitchId(ContentHash hash) {}

    private record FourierId(ContentHash hash, int lanes) {}

    Lease<SwitchTable[]> lease(Stream stream, KeyswitchKey key) {
        long bytes = KeyConversion.bytes(key);
        return device.cache()
                .lease(
                        new SwitchId(key.hash()),
                        SwitchTable[].class,
                        stream,
                        residence -> residence.allocateOnEachNode(ElementType.BYTE, bytes).stream()
                                .map(memory -> {
                                    SwitchTable table = KeyConversion.view(key, memory.segment());
                                    fill(
                                            residence,
                                            memory,
                                            KeyConversion.pieces(key),
                                            (_, p) -> KeyConversion.convert(key, (int) p, table));
                                    return table;
                                })
                                .toArray(SwitchTable[]::new));
    }

    Lease<FourierKey[]> lease(Stream stream, BootstrapKey key) {
        long bytes = KeyConversion.bytes(key);
        return device.cache()
                .lease(
                        new FourierId(key.hash(), layout.lanes()),
                        FourierKey[].class,
                        stream,
                        residence -> residence.allocateOnEachNode(ElementType.BYTE, bytes + PAGE).stream()
                                .map(memory -> {
                                    MemorySegment whole = memory.segment();
                                    FourierKey spectra = KeyConversion.view(
                                            key, layout, whole.asSlice(-whole.address() & (PAGE - 1), bytes));
                                    fill(
                                            residence,
                                            memory,
                                            KeyConversion.pieces(key),
                                            (_, p) -> KeyConversion.convert(key, (int) p, spectra));
                                    return spectra;
                                })
                                .toArray(FourierKey[]::new));
    }

    private static void fill(Residence residence, Span<Byte> memory, int pieces, Workers.Item convert) {
        ((HostStream) residence.stream())
                .launch("convert a key", List.of(memory), workers -> workers.forEach(pieces, convert));
    }
}
