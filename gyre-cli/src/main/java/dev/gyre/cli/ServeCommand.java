package dev.gyre.cli;

import dev.gyre.EngineOptions;
import dev.gyre.ServerKey;
import dev.gyre.runtime.Device;
import dev.gyre.server.api.Tls;
import dev.gyre.server.http.GyreServer;
import dev.gyre.server.http.ListenAddress;
import dev.gyre.server.store.ServiceLimits;
import dev.gyre.sql.QueryOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "serve", description = "Hold server keys and tables for many owners, and run their queries.")
@SuppressWarnings("NullAway.Init")
final class ServeCommand extends Subcommand {
    @Spec
    CommandSpec command;

    @Option(names = "--data", required = true, paramLabel = "DIR", description = "The server's folder.")
    Path data;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            converter = AddressConverter.class,
            defaultValue = "127.0.0.1:8420",
            description = "The default is ${DEFAULT-VALUE}. Port 0 picks a free one.")
    InetSocketAddress address;

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE.pem",
            description = "Serve TLS with this certificate and its chain.")
    @Nullable
    Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE.pem", description = "The certificate's key.")
    @Nullable
    Path certificateKey;

    @Option(
            names = "--behind-proxy",
            description = "Listen on any address without TLS, since a proxy in front does that.")
    boolean behindProxy;

    @Option(
            names = "--max-upload",
            paramLabel = "SIZE",
            converter = DeviceFlags.SizeConverter.class,
            description = "The largest key or table file. The default is 64G.")
    long uploadBytes = ServiceLimits.DEFAULTS.uploadBytes();

    @Option(
            names = "--quota",
            paramLabel = "SIZE",
            converter = DeviceFlags.SizeConverter.class,
            description = "The most that one owner stores. The default is 1T.")
    long ownerBytes = ServiceLimits.DEFAULTS.ownerBytes();

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "One token's requests a second. The default is ${DEFAULT-VALUE}.")
    int rate = ServiceLimits.DEFAULTS.rate();

    @Option(
            names = "--queue",
            paramLabel = "N",
            description = "One owner's waiting and running queries. The default is ${DEFAULT-VALUE}.")
    int queue = ServiceLimits.DEFAULTS.queue();

    @Option(
            names = "--workers",
            paramLabel = "N",
            description = "The queries that run at once. The default is ${DEFAULT-VALUE}.")
    int workers = ServiceLimits.DEFAULTS.workers();

    @Option(
            names = "--max-seconds",
            paramLabel = "N",
            description = "The longest that a query runs. The default is ${DEFAULT-VALUE}.")
    int seconds = (int) ServiceLimits.DEFAULTS.queryTime().toSeconds();

    @Mixin
    RevealFlag reveal;

    @Mixin
    DeviceFlags devices;

    @Override
    void run(Terminal terminal) throws IOException {
        if ((certificate == null) != (certificateKey == null)) {
            throw new ParameterException(command.commandLine(), "--tls-cert and --tls-key go together");
        }
        ListenAddress listen = new ListenAddress(
                address,
                certificate == null || certificateKey == null ? null : Tls.serving(certificate, certificateKey),
                behindProxy);
        ServiceLimits limits =
                new ServiceLimits(uploadBytes, ownerBytes, rate, queue, workers, Duration.ofSeconds(seconds));
        try (UntilStopped _ = UntilStopped.interrupting()) {
            List<Device> opened = PendingEngine.open(devices.names, devices.memory);
            try (GyreServer server = GyreServer.start(new GyreServer.Settings(
                    data,
                    listen,
                    limits,
                    EngineOptions.defaults().withDevices(opened).withMemoryLimit(devices.memory),
                    reveal.addTo(QueryOptions.defaults()),
                    ServerKey::load,
                    line -> terminal.say(Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + line)))) {
                PendingEngine.announce(devices.names, opened, terminal);
                UntilStopped.listen(server.url(), terminal);
            } finally {
                opened.forEach(Device::close);
            }
        }
    }
}
