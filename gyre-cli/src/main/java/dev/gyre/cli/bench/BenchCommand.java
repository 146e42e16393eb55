package dev.gyre.cli.bench;

import picocli.CommandLine.Command;

/** {@code gyre bench}. */
@Command(name = "bench")
public final class BenchCommand {}
