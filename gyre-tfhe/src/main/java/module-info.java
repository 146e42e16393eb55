/** The TFHE scheme on single blocks. It knows nothing of integers, and is no public API. */
module dev.gyre.tfhe {
    requires static org.jspecify;
    requires static jdk.incubator.vector;
    requires jdk.management;
    requires transitive dev.gyre.runtime;

    exports dev.gyre.tfhe to
            dev.gyre.sql,
            dev.gyre.core,
            dev.gyre.tfhers,
            dev.gyre.cli;
    exports dev.gyre.tfhe.cpu to
            dev.gyre.core,
            dev.gyre.cli;
    exports dev.gyre.tfhe.device to
            dev.gyre.core,
            dev.gyre.cli;
    exports dev.gyre.tfhe.f128 to
            dev.gyre.core,
            dev.gyre.cli;
    exports dev.gyre.tfhe.pack to
            dev.gyre.core;
    exports dev.gyre.tfhe.plane to
            dev.gyre.core,
            dev.gyre.sql;
    exports dev.gyre.tfhe.ring to
            dev.gyre.core,
            dev.gyre.sql,
            dev.gyre.cli;
    exports dev.gyre.tfhe.scan to
            dev.gyre.core,
            dev.gyre.sql,
            dev.gyre.cli;
    exports dev.gyre.tfhe.share to
            dev.gyre.core,
            dev.gyre.cli;
    exports dev.gyre.tfhe.squash to
            dev.gyre.core,
            dev.gyre.cli;
    exports dev.gyre.tfhe.wash to
            dev.gyre.core;
    exports dev.gyre.tfhe.kernel to
            dev.gyre.core,
            dev.gyre.tfhers,
            dev.gyre.cli;
}
