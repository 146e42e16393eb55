package dev.gyre.runtime;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Runs a test with a fresh {@link Device} of each kind present, and closes it: a leak or an overrun fails the test. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Tag("gpu")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@ParameterizedTest(name = "{0}", autoCloseArguments = false)
@ArgumentsSource(OnEveryDevice.Fresh.class)
@ExtendWith(OnEveryDevice.Fresh.class)
public @interface OnEveryDevice {
    /** Opens each device just before its test. */
    final class Fresh implements ArgumentsProvider, AfterTestExecutionCallback {
        private static final ExtensionContext.Namespace OPEN = ExtensionContext.Namespace.create(Fresh.class);

        /** Holds the primary context, which would otherwise be torn down and made again for every test. */
        private static final Device KEEPER = Devices.open("auto");

        static {
            // compute-sanitizer looks for leaks only when the context ends.
            Runtime.getRuntime().addShutdownHook(new Thread(KEEPER::close));
        }

        @Override
        public Stream<Arguments> provideArguments(ParameterDeclarations parameters, ExtensionContext context) {
            return TestDevices.names().stream().map(name -> {
                KEEPER.requireOpen();
                Device device = Devices.open(name, DeviceOptions.defaults().withTracking(true));
                context.getStore(OPEN).put(Device.class, device);
                return Arguments.of(Named.of(name, device));
            });
        }

        @Override
        public void afterTestExecution(ExtensionContext context) {
            context.getStore(OPEN).get(Device.class, Device.class).close();
        }
    }
}
