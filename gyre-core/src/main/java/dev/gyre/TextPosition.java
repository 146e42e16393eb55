package dev.gyre;

import java.io.Serializable;

/** A place in a query or a text file. Both numbers count from 1; in a CSV file the column is the cell's. */
public record TextPosition(long line, long column) implements Serializable {
    @Override
    public String toString() {
        return "line " + line + ", column " + column;
    }
}
