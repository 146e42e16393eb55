package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.server.client.KeyHolder;
import dev.gyre.server.client.RemoteQueries;
import dev.gyre.server.client.ServerConnection;
import dev.gyre.server.pg.PgProxy;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "proxy",
        description = "Offer a server's tables to PostgreSQL's clients on this machine, as a read-only database.")
@SuppressWarnings("NullAway.Init")
final class ProxyCommand extends Subcommand {
    private static final String PASSWORD = "GYRE_PROXY_PASSWORD";

    @Mixin
    ServerFlags server;

    @Option(names = "--key", required = true, paramLabel = "client.key", description = "The owner's key.")
    Path keyFile;

    @Option(
            names = "--listen",
            paramLabel = "127.0.0.1:PORT",
            converter = AddressConverter.class,
            defaultValue = "127.0.0.1:5420",
            description = "The default is ${DEFAULT-VALUE}. Port 0 picks a free one. The password is " + PASSWORD
                    + ", or made up and shown.")
    InetSocketAddress address;

    @Option(names = "--plain", description = "Send SQL as text, which the server then reads, constants and all.")
    boolean plain;

    @Mixin
    MethodFlag method;

    @Override
    void run(Terminal terminal) throws IOException {
        PgProxy.requireLoopback(address);
        ClientKey key = terminal.clientKey(keyFile);
        String given = main.environment.getOrDefault(PASSWORD, "");
        String password = given.isEmpty() ? PgProxy.newPassword() : given;
        try (UntilStopped _ = UntilStopped.interrupting();
                ServerConnection connection = server.connect(main)) {
            KeyHolder holder = new KeyHolder(connection, new RemoteQueries(connection), key, method.options(terminal));
            // A wrong URL or token shows now, and not in the first client.
            terminal.say("The server has " + Format.count(holder.tables().size(), "table") + " of yours.");
            try (PgProxy proxy = new PgProxy(address, plain ? holder.plain() : holder, password, Failures::describe)) {
                if (given.isEmpty()) {
                    terminal.say("Password: " + password);
                }
                UntilStopped.listen(proxy.url(), terminal);
            }
        }
    }
}
