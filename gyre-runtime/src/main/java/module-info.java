/** Devices, streams, memory pools and plans, for CUDA and for the host. It knows nothing of cryptography. */
module dev.gyre.runtime {
    requires jdk.management;
    requires static org.jspecify;
    requires static jdk.incubator.vector;

    exports dev.gyre.runtime;
    exports dev.gyre.runtime.plan;
    exports dev.gyre.runtime.simd to
            dev.gyre.tfhe;
    exports dev.gyre.runtime.tensor;
}
