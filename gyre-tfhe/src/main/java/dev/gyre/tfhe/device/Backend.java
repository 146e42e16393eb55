package dev.gyre.tfhe.device;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.cpu.CpuKernels;
import dev.gyre.tfhe.cpu.HostScanKernels;
import dev.gyre.tfhe.cuda.CudaKernels;
import dev.gyre.tfhe.f128.CudaFft128;
import dev.gyre.tfhe.f128.Fft128;
import dev.gyre.tfhe.f128.HostFft128;
import dev.gyre.tfhe.f128.PolynomialSize;
import dev.gyre.tfhe.kernel.Evaluator;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import dev.gyre.tfhe.pack.CudaPacker;
import dev.gyre.tfhe.pack.HostPacker;
import dev.gyre.tfhe.pack.Packer;
import dev.gyre.tfhe.pack.SimulatedPacker;
import dev.gyre.tfhe.plane.PlaneKernels;
import dev.gyre.tfhe.scan.BootstrapFieldKernels;
import dev.gyre.tfhe.scan.CudaScanKernels;
import dev.gyre.tfhe.scan.FieldKernels;
import dev.gyre.tfhe.scan.ScanKernels;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.SimulatedFieldKernels;
import dev.gyre.tfhe.scan.SimulatedScanKernels;
import dev.gyre.tfhe.squash.CudaSquasher;
import dev.gyre.tfhe.squash.HostSquasher;
import dev.gyre.tfhe.squash.SimulatedSquasher;
import dev.gyre.tfhe.squash.SquashKey;
import dev.gyre.tfhe.squash.Squasher;
import dev.gyre.tfhe.wash.BootstrapWasher;
import dev.gyre.tfhe.wash.SimulatedWasher;
import dev.gyre.tfhe.wash.Washer;
import java.util.function.Supplier;

/**
 * The kernels of one device, with one interface for each feature. There are three back ends: CUDA, the host, and the
 * simulated one, which computes on clear values. Nothing above this interface asks which of them it has.
 *
 * <p>Keys are given as suppliers, and are asked for when a kernel first needs them. So kernels can say how much memory
 * they take before any key is read, and the simulated ones never ask.
 */
public interface Backend {
    /**
     * The real kernels of a device.
     *
     * @throws DeviceException if this build has none for it
     */
    static RealBackend of(Device device) {
        return switch (device) {
            case HostDevice host -> new HostBackend(host, CpuKernels.of(host));
            case CudaDevice cuda -> new CudaBackend(cuda, CudaKernels.of(cuda));
        };
    }

    /** Kernels that run on {@code host}, and count as a device that runs {@code width} bootstraps at once. */
    static Backend simulated(HostDevice host, long width) {
        return new SimulatedBackend(host, width);
    }

    Device device();

    Evaluator evaluator(Parameters parameters, Supplier<EvaluationKeys> keys);

    PlaneKernels planes();

    ScanKernels scan(Supplier<ScanKey> key);

    default FieldKernels fields(Evaluator evaluator, Supplier<ScanKey> key) {
        return new BootstrapFieldKernels(evaluator, key);
    }

    default Washer washer(Evaluator evaluator, Supplier<CompactPublicKey> key) {
        return new BootstrapWasher(evaluator, key, SecretRandom.create());
    }

    Packer packer();

    Squasher squasher(Parameters parameters, Supplier<EvaluationKeys> keys, Supplier<SquashKey> key);

    /** The 128-bit transform, on a stream of this device. */
    default Fft128 fft128(Stream stream, PolynomialSize size) {
        return new HostFft128((HostStream) stream, size);
    }

    /** A back end that computes under encryption. */
    interface RealBackend extends Backend {
        /** The steps of a bootstrap, for any owner's keys. */
        Kernels kernels();

        @Override
        default Evaluator.Real evaluator(Parameters parameters, Supplier<EvaluationKeys> keys) {
            return new Evaluator.Real(kernels(), parameters, keys);
        }
    }

    record HostBackend(HostDevice device, Kernels kernels) implements RealBackend {
        @Override
        public PlaneKernels planes() {
            return PlaneKernels.host();
        }

        @Override
        public ScanKernels scan(Supplier<ScanKey> key) {
            return HostScanKernels.of(device, key);
        }

        @Override
        public Packer packer() {
            return new HostPacker(kernels);
        }

        @Override
        public Squasher squasher(Parameters parameters, Supplier<EvaluationKeys> keys, Supplier<SquashKey> key) {
            return new HostSquasher(evaluator(parameters, keys), key, device);
        }
    }

    record CudaBackend(CudaDevice device, Kernels kernels) implements RealBackend {

        @Override
        public PlaneKernels planes() {
            return PlaneKernels.cuda();
        }

        @Override
        public ScanKernels scan(Supplier<ScanKey> key) {
            return new CudaScanKernels(device, key);
        }

        @Override
        public Packer packer() {
            return new CudaPacker(kernels);
        }

        @Override
        public Squasher squasher(Parameters parameters, Supplier<EvaluationKeys> keys, Supplier<SquashKey> key) {
            return new CudaSquasher(evaluator(parameters, keys), key, device);
        }

        @Override
        public Fft128 fft128(Stream stream, PolynomialSize size) {
            return new CudaFft128((CudaStream) stream, size);
        }
    }

    record SimulatedBackend(HostDevice device, long width) implements Backend {
        @Override
        public Evaluator evaluator(Parameters parameters, Supplier<EvaluationKeys> keys) {
            return new SimulatedKernels(width);
        }

        @Override
        public PlaneKernels planes() {
            return PlaneKernels.simulated();
        }

        @Override
        public ScanKernels scan(Supplier<ScanKey> key) {
            return new SimulatedScanKernels();
        }

        @Override
        public FieldKernels fields(Evaluator evaluator, Supplier<ScanKey> key) {
            return new SimulatedFieldKernels();
        }

        @Override
        public Washer washer(Evaluator evaluator, Supplier<CompactPublicKey> key) {
            return new SimulatedWasher();
        }

        @Override
        public Packer packer() {
            return new SimulatedPacker();
        }

        @Override
        public Squasher squasher(Parameters parameters, Supplier<EvaluationKeys> keys, Supplier<SquashKey> key) {
            return new SimulatedSquasher(width);
        }
    }
}
