package dev.gyre.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code gyre} command. It exits with 0, with 1 for bad input or a failure, and with 2 for bad usage. */
@Command(
        name = "gyre",
        description = "Exact SQL on encrypted tables, on an NVIDIA GPU or on the CPU.",
        footer = {"", "Start with: gyre try examples/loans.csv \"SELECT COUNT(*) FROM t WHERE age >= 40\""},
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            TryCommand.class,
            KeygenCommand.class,
            PassphraseCommand.class,
            EncryptCommand.class,
            PrepareCommand.class,
            QueryCommand.class,
            ShareCommand.class,
            DecryptCommand.class,
            RewriteCommand.class,
            ExplainCommand.class,
            InspectCommand.class,
            DevicesCommand.class,
            BenchCommand.class,
            CompletionCommand.class
        })
public final class Main {
    /** The name that {@code --out} takes for standard output. */
    static final String STANDARD_OUTPUT = "-";

    private static final int FAILURE = 1;
    private static final int USAGE = 2;

    /** Picocli reads every command that it is given, which takes time. So these are left out when another one is named. */
    private static List<Subcommand> serverCommands() {
        return List.of(
                new ServeCommand(),
                new TokenCommand(),
                new PushCommand(),
                new TablesCommand(),
                new SqlCommand(),
                new ProxyCommand());
    }

    final Terminal terminal;
    final Map<String, String> environment;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Print the version.")
    boolean version;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Print this help.")
    boolean help;

    private Main(Terminal terminal, Map<String, String> environment) {
        this.environment = environment;
        this.terminal = terminal;
    }

    public static void main(String[] args) {
        // The library's warnings, as one line each.
        System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "Warning: %5$s%n");
        if (args.length > 0 && !args[0].equals("bench")) HeapWatch.start();
        System.exit(run(Terminal.system(), args));
    }

    static int run(Terminal terminal, String... args) {
        return run(terminal, System.getenv(), args);
    }

    static int run(Terminal terminal, Map<String, String> environment, String... args) {
        CommandLine command = new CommandLine(new Main(terminal, environment));
        if (args.length == 0
                || args[0].equals("completion")
                || !command.getSubcommands().containsKey(args[0])) {
            serverCommands().forEach(command::addSubcommand);
        }
        command.setOut(new PrintWriter(terminal.out(), true))
                .setErr(terminal.err())
                .setExpandAtFiles(false)
                .registerConverter(Path.class, Main::path)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(26)
                .setParameterExceptionHandler((e, _) -> usage(e, terminal))
                .setExecutionExceptionHandler((e, _, _) -> fail(e, terminal));
        command.getCommandSpec()
                .version("gyre "
                        + Objects.requireNonNullElse(
                                Main.class.getPackage().getImplementationVersion(), "(development build)"));
        command.getSubcommands()
                .values()
                .forEach(sub ->
                        sub.getCommandSpec().usageMessage().sortOptions(false).abbreviateSynopsis(true));
        try {
            return command.execute(forPicocli(args));
        } catch (VirtualMachineError | LinkageError | AssertionError e) {
            return fail(e, terminal);
        }
    }

    /** The options that can take {@code -} for standard output are strings, and do not come here. */
    private static Path path(String name) {
        if (name.equals(STANDARD_OUTPUT)) {
            throw new CommandLine.TypeConversionException(
                    "this must name a file, and '-' does not; for one of that name, write ./-");
        }
        return Path.of(name);
    }

    /** Takes {@code help X} for {@code X --help}, and keeps SQL that starts with a comment from passing for a flag. */
    private static String[] forPicocli(String[] args) {
        Stream<String> words = Stream.of(args).map(word -> word.matches("(?s)--(\\s|[^=]*\n).*") ? " " + word : word);
        boolean help = args.length > 0 && args[0].equals("help");
        return (help ? Stream.concat(words.skip(1), Stream.of("--help")) : words).toArray(String[]::new);
    }

    private static int usage(ParameterException e, Terminal terminal) {
        CommandLine command = e.getCommandLine();
        if (command.getParent() == null && !(e instanceof UnmatchedArgumentException)) {
            command.usage(terminal.err());
            return USAGE;
        }
        terminal.say("gyre: " + e.getMessage());
        if (e instanceof UnmatchedArgumentException unmatched
                && !unmatched.getSuggestions().isEmpty()) {
            terminal.say("Did you mean " + unmatched.getSuggestions().getFirst() + "?");
        }
        terminal.say("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
        return USAGE;
    }

    private static int fail(Throwable failure, Terminal terminal) {
        if (Failures.isClosedPipe(failure)) {
            return 0;
        }
        terminal.say("gyre: " + Failures.describe(failure));
        if (Boolean.getBoolean(Failures.TRACE_PROPERTY)) {
            failure.printStackTrace(terminal.err());
        }
        return FAILURE;
    }
}
