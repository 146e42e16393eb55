package dev.gyre.server.pg;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.TextPosition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/** An error as PostgreSQL's clients get it: a SQLSTATE and a message. */
final class PgError extends RuntimeException {
    final String state;

    /** The character of the SQL at which it lies, counted from 1, or 0. */
    final int position;

    PgError(String state, String message) {
        this(state, message, 0);
    }

    private PgError(String state, String message, int position) {
        super(message);
        this.state = state;
        this.position = position;
    }

    static PgError protocol(String message) {
        return new PgError("08P01", message);
    }

    /** For a failure of the statement that starts at {@code start} in this SQL. */
    static PgError of(Throwable failure, String sql, int start, Function<Throwable, String> wording) {
        return switch (failure) {
            case PgError error -> error;
            case CancellationException _ -> new PgError("57014", "canceling statement due to user request");
            case BufferUnderflowException _ -> protocol("a message is cut short");
            case GyreException e ->
                new PgError(
                        state(e.code()),
                        wording.apply(e),
                        e.position().map(place -> offset(sql, start, place)).orElse(0));
            case IOException _, UncheckedIOException _ -> new PgError("58030", wording.apply(failure));
            default -> new PgError("XX000", wording.apply(failure));
        };
    }

    private static int offset(String sql, int start, TextPosition place) {
        int line = start;
        for (long before = 1; before < place.line() && before <= sql.length(); before++) {
            line = sql.indexOf('\n', line) + 1;
        }
        return sql.codePointCount(0, line) + (int) place.column();
    }

    /** None is of class 08 or 57P, on which a client would close its connection to the proxy or try again by itself. */
    static String state(ErrorCode code) {
        return switch (code) {
            case INVALID_ARGUMENT -> "22023";
            case SYNTAX_ERROR -> "42601";
            case UNDEFINED_TABLE -> "42P01";
            case UNDEFINED_COLUMN -> "42703";
            case UNDEFINED_FUNCTION -> "42883";
            case AMBIGUOUS_NAME -> "42702";
            case TYPE_MISMATCH -> "42804";
            case GROUPING_ERROR -> "42803";
            case NOT_SUPPORTED -> "0A000";
            case OUT_OF_RANGE -> "22003";
            case DIVISION_BY_ZERO -> "22012";
            case INVALID_VALUE -> "22P02";
            case BAD_TEXT_FILE -> "22P04";
            case LIMIT_EXCEEDED -> "54000";
            case OUT_OF_MEMORY -> "53200";
            case WRONG_KEY, MISSING_KEY, NEWER_FORMAT -> "55000";
            case DAMAGED_FILE -> "XX001";
            case ALREADY_EXISTS -> "42710";
            case NOT_FOUND -> "42704";
            case BUSY -> "53000";
            case SERVER_FAILURE -> "58000";
            case IN_USE -> "55006";
            case NOT_AUTHENTICATED -> "28000";
            case NOT_PERMITTED -> "42501";
        };
    }
}
