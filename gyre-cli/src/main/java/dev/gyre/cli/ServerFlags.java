package dev.gyre.cli;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.api.Tls;
import dev.gyre.server.client.ServerConnection;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of every command that uses a server. */
final class ServerFlags {
    static final String TOKEN = "GYRE_TOKEN";

    @Option(
            names = "--server",
            required = true,
            paramLabel = "URL",
            description = "The server. The token is taken from " + TOKEN + ".")
    String url = "";

    @Option(
            names = "--ca",
            paramLabel = "FILE.pem",
            description = "Trust these certificates, and not the public authorities.")
    @Nullable
    Path authorities;

    ServerConnection connect(Main main) throws IOException {
        String token = main.environment.getOrDefault(TOKEN, "");
        if (token.isBlank()) {
            throw new GyreException(
                    ErrorCode.NOT_AUTHENTICATED,
                    "set " + TOKEN + " to your token, which the server's operator makes with `gyre token`");
        }
        return new ServerConnection(url, token, authorities == null ? null : Tls.trusting(authorities));
    }
}
