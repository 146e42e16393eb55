package dev.gyre.server.api;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.net.BindException;
import java.net.InetSocketAddress;

/** How the server and the proxy spell the address on which they listen. */
public final class HostPorts {
    private HostPorts() {}

    /** As in a URL: the host as it was given, and the port that was bound. */
    public static String authority(InetSocketAddress address, int port) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    public static GyreException cannotListen(InetSocketAddress address, BindException cause) {
        return new GyreException(
                ErrorCode.IN_USE,
                "cannot listen on " + authority(address, address.getPort()) + ": " + cause.getMessage()
                        + "; choose another port, or 0 for any that is free",
                cause);
    }
}
