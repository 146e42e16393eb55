/** The {@code gyre} command. */
module dev.gyre.cli {
    requires static org.jspecify;
    requires java.management;
    requires dev.gyre.server;
    requires dev.gyre.sql;
    requires dev.gyre.tfhe;
    requires dev.gyre.tfhers;
    requires com.google.gson;
    requires info.picocli;
    requires me.tongfei.progressbar;

    uses dev.gyre.cli.Benchmarks;
    uses dev.gyre.sql.query.Cluster;
}
