package dev.gyre.sql.table;

import java.util.UUID;

/**
 * The rows that one encryption or one append brought to a table.
 *
 * @param id random, and kept by copies of the file and by later appends: two files that share one share those rows
 * @param fingerprint in hexadecimal, a keyed hash of the id and the rows, by which the owner knows them again. It is
 *     empty under a public key and in format 1
 */
public record RowBatch(UUID id, long rows, String fingerprint) {}
