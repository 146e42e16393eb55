/** Encrypted tables from CSV, and exact SQL over them. */
module dev.gyre.sql {
    requires static org.jspecify;
    requires transitive dev.gyre.core;
    requires dev.gyre.tfhe;
    requires transitive java.sql;
    requires java.logging;
    requires dev.hardwood.core;
    // Hardwood needs these two, and has no descriptor to say so.
    requires jdk.jfr;
    requires com.github.luben.zstd_jni;
    requires com.google.protobuf;
    requires de.siegmar.fastcsv;
    requires org.apache.commons.io;
    requires re2j;

    exports dev.gyre.sql;
    exports dev.gyre.sql.csv to
            dev.gyre.spark,
            dev.gyre.cli;
    exports dev.gyre.sql.query to
            dev.gyre.server,
            dev.gyre.spark,
            dev.gyre.cli;
    exports dev.gyre.sql.query.client to
            dev.gyre.server,
            dev.gyre.spark,
            dev.gyre.cli;
    exports dev.gyre.sql.query.expr to
            dev.gyre.server,
            dev.gyre.spark,
            dev.gyre.cli;
    exports dev.gyre.sql.query.method to
            dev.gyre.spark,
            dev.gyre.cli;
    exports dev.gyre.sql.query.plan to
            dev.gyre.spark,
            dev.gyre.cli;
    exports dev.gyre.sql.query.prepared to
            dev.gyre.server,
            dev.gyre.spark,
            dev.gyre.cli;
    exports dev.gyre.sql.query.result to
            dev.gyre.server,
            dev.gyre.spark,
            dev.gyre.cli;
    exports dev.gyre.sql.query.run to
            dev.gyre.spark,
            dev.gyre.cli;
    exports dev.gyre.sql.table to
            dev.gyre.server,
            dev.gyre.spark,
            dev.gyre.cli;
}
