/**
 * A syntax tree to a checked plan: names, types, and which side computes what. Every refusal that
 * needs a schema happens here. Touches no ciphertext and no file.
 */
@NullMarked
package dev.gyre.sql.query.plan;

import org.jspecify.annotations.NullMarked;
