package dev.gyre.server.http;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where a server listens. Tokens cross the connection, so any address but a loopback one needs TLS.
 *
 * @param behindProxy the operator's word that a proxy in front of the server does TLS
 */
public record ListenAddress(
        InetSocketAddress address, @Nullable SSLContext tls, boolean behindProxy) {
    public ListenAddress {
        if (!address.getAddress().isLoopbackAddress() && tls == null && !behindProxy) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED,
                    address.getHostString() + " is not a loopback address, and tokens would reach it unencrypted",
                    Remedy.of("serve TLS", Remedy.Setting.TLS_CERT),
                    Remedy.of("leave TLS to a proxy in front", Remedy.Setting.BEHIND_PROXY));
        }
    }

    /** Any free port of this machine's own address. */
    public static ListenAddress loopback() {
        return new ListenAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), null, false);
    }
}
