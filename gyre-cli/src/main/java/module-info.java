/** The {@code gyre} command. */
module dev.gyre.cli {
    requires static org.jspecify;
    requires java.management;
    requires dev.gyre.sql;
    requires dev.gyre.tfhe;
    requires dev.gyre.tfhers;
    requires info.picocli;
    requires java.sql;
    requires tpch;
    requires me.tongfei.progressbar;

    uses dev.gyre.sql.query.Cluster;
}
