package dev.gyre.internal.integer;

/** What a node of a graph is while it is lowered: digits, or work that waits to see what it can be merged with. */
public sealed interface Value permits Word, Sum, Conjunction {}
