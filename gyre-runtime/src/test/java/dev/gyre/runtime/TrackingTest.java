package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.runtime.plan.Arguments;
import dev.gyre.runtime.plan.Plan;
import dev.gyre.runtime.plan.Thunk;
import java.util.List;

class TrackingTest {
    @OnEveryDevice
    void aLeakIsNamedWithWhereItWasAllocated(Device device) {
        Pool pool = device.newPool(MemoryKind.DEVICE, new PoolOptions(0, 1 << 20, true));
        pool.free(pool.allocate(LONG, 5));
        pool.allocate(LONG, 7);
        assertThat(pool.leaks())
                .singleElement()
                .asString()
                .startsWith("leak: long[7] on " + device.name() + ", allocated\n    at ")
                .contains("TrackingTest.aLeakIsNamed");
        assertThatIllegalStateException().isThrownBy(pool::close).withMessageContaining("leak: long[7]");
        assertThat(pool.statistics().reserved()).isZero();
    }

    @OnEveryDevice
    void aWriteJustOutsideASpanIsCaught(Device device) {
        Stream stream = device.stream();
        Pool pool = device.memory();
        for (long index : new long[] {-1, 0, 2, 3}) {
            Span<Long> span = pool.allocate(LONG, 3, stream);
            TestKernels.writeAt(stream, span, index);
            pool.free(span);
        }
        assertThat(pool.overruns())
                .satisfiesExactly(
                        first -> assertThat(first).startsWith("write before the start: long[3]"),
                        second -> assertThat(second)
                                .startsWith("write past the end")
                                .contains("TrackingTest"));
    }

    @OnEveryDevice
    void spansLiveWhenARunFailedAreNotLeaks(Device device) {
        Pool pool = device.memory();
        pool.allocate(LONG, 1);
        Plan failing = Plan.of(Thunk.kernel("bad", List.of(), _ -> {
            throw new ArithmeticException();
        }));
        assertThatThrownBy(() -> failing.run(device, Arguments.none())).isInstanceOf(DeviceException.class);
        Span<Long> later = pool.allocate(LONG, 2);
        assertThat(pool.leaks()).singleElement().asString().contains("long[2]");
        pool.free(later);
    }
}
