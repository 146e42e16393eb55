package dev.gyre.server.api;

import java.util.List;

/**
 * What a server knows of a table.
 *
 * @param version changes when the table is added to or replaced
 * @param key the id of the key that it is under
 * @param publicKey whether any of its files was made with a public key
 */
public record TableInfo(
        String name,
        String version,
        long rows,
        long bytes,
        int files,
        String key,
        boolean publicKey,
        List<ColumnInfo> columns) {}
