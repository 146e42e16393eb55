/** TFHE-rs's keys and ciphertexts, as Gyre's. */
module dev.gyre.tfhers {
    requires static org.jspecify;
    requires transitive dev.gyre.core;
    requires dev.gyre.tfhe;

    exports dev.gyre.tfhers;
    exports dev.gyre.tfhers.internal to
            dev.gyre.cli;
}
