package dev.gyre.server.jobs;

import dev.gyre.sql.QueryMethod;
import java.util.Set;

/**
 * What a client asked for, beside the query itself.
 *
 * @param prepared whether the query is a prepared file, and not SQL text
 * @param versions the versions at which to read tables. Any other table is read as it is when the query arrives
 */
public record QueryOrder(boolean prepared, QueryMethod method, Set<String> versions) {}
