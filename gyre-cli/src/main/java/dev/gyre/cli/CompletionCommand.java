package dev.gyre.cli;

import java.io.IOException;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "completion", description = "Print a script for bash and zsh. Use: source <(gyre completion)")
@SuppressWarnings("NullAway.Init")
final class CompletionCommand extends Subcommand {
    @Spec
    CommandSpec command;

    @Override
    void run(Terminal terminal) throws IOException {
        CommandSpec root = command.root();
        terminal.print(
                AutoComplete.bash(root.name(), root.commandLine()).lines().toList());
    }
}
