package dev.gyre.server.api;

import org.jspecify.annotations.Nullable;

/**
 * What a token allows. It does not hold the token.
 *
 * @param id the start of the token's hash, which is no secret
 * @param table for a contributor's token, the one table to which it may add files
 */
public record TokenInfo(String id, String owner, @Nullable String table, String created) {}
