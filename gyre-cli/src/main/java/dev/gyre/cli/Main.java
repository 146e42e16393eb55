package dev.gyre.cli;

import dev.gyre.cli.bench.BenchCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code gyre} command. */
@Command(name = "gyre", mixinStandardHelpOptions = true, subcommands = BenchCommand.class)
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main()).execute(args));
    }
}
