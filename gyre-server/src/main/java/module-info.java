/** A server of encrypted tables, its client, and a proxy that speaks PostgreSQL's protocol. */
module dev.gyre.server {
    requires static org.jspecify;
    requires java.net.http;
    requires jdk.httpserver;
    requires transitive dev.gyre.sql;
    requires com.google.gson;

    exports dev.gyre.server.api to
            dev.gyre.cli;
    exports dev.gyre.server.client to
            dev.gyre.cli;
    exports dev.gyre.server.http to
            dev.gyre.cli;
    exports dev.gyre.server.jobs to
            dev.gyre.cli;
    exports dev.gyre.server.pg to
            dev.gyre.cli;
    exports dev.gyre.server.store to
            dev.gyre.cli;

    opens dev.gyre.server.api to
            com.google.gson;
    opens dev.gyre.server.jobs to
            com.google.gson;
    opens dev.gyre.server.store to
            com.google.gson;
}
