package dev.gyre.internal.data;

import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Evaluator;

/** A stream of a device, with the kernels and the key that work there. */
public record Workplace(Stream stream, Evaluator evaluator, ServerMaterial key) {}
