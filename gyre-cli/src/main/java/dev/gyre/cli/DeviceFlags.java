package dev.gyre.cli;

import dev.gyre.ServerKey;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags of every command that computes. */
final class DeviceFlags {
    @Option(
            names = "--device",
            paramLabel = "DEVICE",
            converter = Names.class,
            completionCandidates = Names.class,
            description = "auto (the default), cpu, cuda, cuda:N, or several with commas between.")
    String names = "auto";

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = SizeConverter.class,
            description = "The most memory to use on each device, keys included, as in 512M or 8G.")
    long memory = Long.MAX_VALUE;

    /** Starts opening the devices and getting the key, each on a thread of its own. */
    PendingEngine start(Callable<ServerKey> key) {
        return new PendingEngine(names, memory, key);
    }

    static final class Names implements ITypeConverter<String>, Iterable<String> {
        private static final String NAME = "(auto|cpu|cuda(:\\d{1,9})?)";

        @Override
        public String convert(String names) {
            if (!names.matches(NAME + "(," + NAME + "){0,63}")) {
                throw new TypeConversionException("'" + names + "' is not auto, cpu, cuda or cuda:N");
            }
            return names;
        }

        @Override
        public Iterator<String> iterator() {
            return List.of("auto", "cpu", "cuda").iterator();
        }
    }

    static final class SizeConverter implements ITypeConverter<Long> {
        private static final Pattern SIZE = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,6})?) ?(?:([KMGT])I?)?B?");

        @Override
        public Long convert(String text) {
            Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
            if (size.matches()) {
                int power = size.group(2) == null ? 0 : "KMGT".indexOf(size.group(2)) + 1;
                BigInteger bytes = new BigDecimal(size.group(1))
                        .multiply(BigDecimal.valueOf(1L << (10 * power)))
                        .toBigInteger();
                if (bytes.signum() > 0 && bytes.bitLength() < Long.SIZE) {
                    return bytes.longValue();
                }
            }
            throw new TypeConversionException("'" + text + "' is not a size such as 512M or 8G");
        }
    }
}
