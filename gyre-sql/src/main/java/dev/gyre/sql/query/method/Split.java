package dev.gyre.sql.query.method;

import java.io.Serializable;

/**
 * Row groups of one file that are read and computed on together.
 *
 * @param limit how many of its rows that pass the clear filter are needed
 */
public record Split(int file, int firstGroup, int endGroup, long limit) implements Serializable {}
