package dev.gyre.sql.query.syntax;

import dev.gyre.GyreException;

/** A place in the SQL text. Lines and columns count from 1, and columns count code points. */
public record Position(int line, int column) {
    /** The error to throw for a problem at this place. */
    public GyreException error(String problem) {
        return new GyreException("SQL line " + line + ", column " + column + ": " + problem);
    }

    /** The error to throw for a feature, named as its user would, that is outside Gyre's SQL. */
    public GyreException unsupported(String feature) {
        return error(feature + " is not supported");
    }
}
