package dev.gyre.runtime.plan;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.runtime.plan.Steps.addScalar;
import static dev.gyre.runtime.plan.Steps.answer;
import static dev.gyre.runtime.plan.Steps.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Progress, cancellation, failure, and what each leaves behind. */
class ExecutionTest {
    private final Variable i = Variable.named("i");
    private final Buffer<Long> cell = Buffer.temporary("cell", LONG, 1);

    private static void assertNothingHeld(Device device) {
        assertThat(device.memory().statistics().inUse()).isZero();
        assertThat(device.pinned().statistics().inUse()).isZero();
    }

    private Execution startEndless(Device device) {
        CompletableFuture<Long> moving = new CompletableFuture<>();
        Thunk body = Thunk.sequence(pause(1), Thunk.download(cell, (_, _) -> {}), Thunk.progress(Scalar.of(1)));
        Execution run = Plan.of(Thunk.repeat(i, Scalar.of(Long.MAX_VALUE), body))
                .start(device, Arguments.none().withProgress(moving::complete));
        CompletableFuture.anyOf(moving, run.whenDone()).join();
        return run;
    }

    @OnEveryDevice
    void progressCountsFinishedWork(Device device) {
        List<Long> seen = new ArrayList<>();
        Execution run = Plan.of(Thunk.repeat(i, Scalar.of(4), Thunk.sequence(pause(1), Thunk.progress(i.plus(1)))))
                .start(device, Arguments.none().withProgress(seen::add));
        run.await();
        assertThat(seen).containsExactly(1L, 3L, 6L, 10L);
        assertThat(run.progress()).isEqualTo(10);
    }

    @OnEveryDevice
    void aCancelledRunGivesEverythingBack(Device device) {
        Execution run = startEndless(device);
        assertThat(run.isDone()).isFalse();
        run.cancel();
        assertThatThrownBy(run::await).isInstanceOf(CancellationException.class);
        assertNothingHeld(device);
    }

    @OnEveryDevice
    void anInterruptCancels(Device device) {
        Execution run = startEndless(device);
        Thread.currentThread().interrupt();
        assertThatThrownBy(run::await).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertNothingHeld(device);
    }

    @OnEveryDevice
    void closingTheDeviceCancels(Device device) {
        Execution run = startEndless(device);
        device.close();
        assertThat(run.isDone()).isTrue();
        assertThatThrownBy(run::await).isInstanceOf(CancellationException.class).hasMessageContaining("closed");
    }

    @Test
    @Timeout(60)
    void cancellingStopsAHostKernelBetweenItems() {
        CompletableFuture<Long> running = new CompletableFuture<>();
        Plan endless = Plan.of(Thunk.kernel(
                "endless",
                List.of(),
                f -> ((HostStream) f.stream())
                        .launch(
                                "endless",
                                List.of(),
                                workers -> workers.forEach(Long.MAX_VALUE, (_, item) -> running.complete(item)))));
        try (Device device = HostDevice.open()) {
            Execution run = endless.start(device, Arguments.none());
            running.join();
            run.cancel();
            assertThatThrownBy(run::await).isInstanceOf(CancellationException.class);
        }
    }

    @OnEveryDevice
    void aFailedRunNamesItsKernelAndGivesEverythingBack(Device device) {
        Buffer<Long> undeclared = Buffer.temporary("undeclared", LONG, 1);
        Plan plan = Plan.of(
                pause(5),
                Thunk.download(cell, (_, _) -> {}),
                Thunk.kernel("careless", List.of(cell), f -> f.span(undeclared)));
        assertThatThrownBy(() -> plan.run(device, Arguments.none()))
                .isInstanceOf(DeviceException.class)
                .hasMessageContainingAll("'careless'", "'undeclared'");
        assertNothingHeld(device);
    }

    @OnEveryDevice
    void aPlanTooLargeOrShortOfAnArgumentIsRefused(Device device) {
        Plan huge = Plan.of(Thunk.fill(Buffer.temporary("huge", LONG, 1L << 50), 0L));
        assertThatThrownBy(() -> huge.run(device, Arguments.none())).isInstanceOf(OutOfDeviceMemoryException.class);
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Plan.of(Thunk.fill(Buffer.argument("absent", LONG), 0L)).start(device, Arguments.none()))
                .withMessageContaining("'absent'");
    }

    @OnEveryDevice
    @Tag("full")
    void memoryStaysFlatOverTenThousandRuns(Device device) {
        Buffer<Long> out = Buffer.argument("out", LONG);
        Plan plan = Plan.of(Thunk.fill(cell, 1L), addScalar(cell, i), Thunk.copy(cell, out));
        long reserved = 0;
        for (int run = 0; run < 10_000; run++) {
            assertThat(answer(plan, device, Arguments.none().with(i, run), out, 1)[0])
                    .isEqualTo(run + 1);
            long now = device.memory().statistics().reserved()
                    + device.pinned().statistics().reserved();
            reserved = run == 0 ? now : reserved;
            assertThat(now).isEqualTo(reserved);
        }
        assertNothingHeld(device);
    }
}
