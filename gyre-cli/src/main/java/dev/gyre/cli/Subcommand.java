package dev.gyre.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.ParentCommand;

/** A command that succeeds unless it throws. */
@SuppressWarnings("NullAway.Init")
abstract class Subcommand implements Callable<Integer> {
    @ParentCommand
    Main main;

    abstract void run(Terminal terminal) throws IOException;

    @Override
    public final Integer call() throws IOException {
        run(main.terminal);
        return 0;
    }
}
