package dev.gyre.sql;

/**
 * What {@link Tables#rewrite} did.
 *
 * @param rows how many the new table has
 * @param deleted how many were left out
 * @param adopted whether the old table was not authenticated, so that the owner now vouches for rows that anyone may have
 *     written
 */
public record RewriteSummary(long rows, long deleted, boolean adopted) {}
