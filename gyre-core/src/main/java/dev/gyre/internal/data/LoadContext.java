package dev.gyre.internal.data;

import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Evaluator;

/** A stream of a device, with the kernels and the keys that load blocks there. */
public record LoadContext(Stream stream, Backend backend, Evaluator evaluator, ServerMaterial key) {}
