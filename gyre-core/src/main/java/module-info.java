/** Encrypted integers and booleans: keys, programs, and the engine that runs them. */
module dev.gyre.core {
    requires static org.jspecify;
    requires transitive dev.gyre.runtime;
    requires dev.gyre.tfhe;
    requires org.bouncycastle.provider;

    exports dev.gyre;
    exports dev.gyre.spi to
            dev.gyre.sql,
            dev.gyre.spark,
            dev.gyre.tfhers,
            dev.gyre.server,
            dev.gyre.cli;
    exports dev.gyre.internal to
            dev.gyre.tfhers;
    exports dev.gyre.internal.data to
            dev.gyre.tfhers;
    exports dev.gyre.container to
            dev.gyre.sql,
            dev.gyre.spark,
            dev.gyre.tfhers,
            dev.gyre.server,
            dev.gyre.cli;
    exports dev.gyre.spi.scan to
            dev.gyre.sql;
    exports dev.gyre.internal.key to
            dev.gyre.tfhers;
}
