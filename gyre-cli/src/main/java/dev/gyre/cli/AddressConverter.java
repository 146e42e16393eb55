package dev.gyre.cli;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads {@code HOST:PORT}. */
final class AddressConverter implements ITypeConverter<InetSocketAddress> {
    private static final Pattern ADDRESS = Pattern.compile("([^:\\[\\]]+|\\[[0-9A-Fa-f:.]+]):([0-9]{1,5})");

    @Override
    public InetSocketAddress convert(String text) {
        Matcher parts = ADDRESS.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 0xFFFF) {
            throw new TypeConversionException("'" + text + "' is not HOST:PORT, as in 127.0.0.1:8420 or [::1]:0");
        }
        InetSocketAddress address = new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2)));
        if (address.isUnresolved()) {
            throw new TypeConversionException("there is no host '" + parts.group(1) + "'");
        }
        return address;
    }
}
