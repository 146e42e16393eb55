package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.TextPosition;

/** A place in the SQL text. Lines and columns count from 1, and columns count code points. */
public record Position(int line, int column) {
    /** The place of the next character. */
    Position after(char character) {
        return character == '\n' ? new Position(line + 1, 1) : new Position(line, column + 1);
    }

    /** The error to throw for a problem at this place. */
    public GyreException error(ErrorCode code, String problem, Remedy... remedies) {
        TextPosition place = new TextPosition(line, column);
        return new GyreException(code, "SQL " + place + ": " + problem, remedies).at(place);
    }

    /** The error to throw for a feature, named as its user would, that is outside Gyre's SQL. */
    public GyreException unsupported(String feature) {
        return error(ErrorCode.NOT_SUPPORTED, feature + " is not supported");
    }

    /** The same, with what to write instead. */
    public GyreException unsupported(String feature, String advice) {
        return error(ErrorCode.NOT_SUPPORTED, feature + " is not supported; " + advice);
    }

    public GyreException tooDeep() {
        return error(
                ErrorCode.LIMIT_EXCEEDED,
                "this expression is more than " + Syntax.MAX_DEPTH + " steps deep, the limit");
    }

    GyreException syntaxError(String problem) {
        return error(ErrorCode.SYNTAX_ERROR, problem);
    }
}
