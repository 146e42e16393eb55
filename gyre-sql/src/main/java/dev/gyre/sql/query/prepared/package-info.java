/**
 * Prepared queries: the key holder plans a query and encrypts its constants, and the server reads the file that this
 * gives. Which constants can be hidden is the planner's business, and computing with them the methods'.
 */
@NullMarked
package dev.gyre.sql.query.prepared;

import org.jspecify.annotations.NullMarked;
