package dev.gyre;

/**
 * The kind of a {@link GyreException}, for programs that act on errors. Each kind corresponds to one SQLSTATE. Later
 * releases add kinds, so give a switch a default.
 */
public enum ErrorCode {
    /** Bad input of no more particular kind. */
    INVALID_ARGUMENT,

    /** Text that is not a query. */
    SYNTAX_ERROR,
    UNDEFINED_TABLE,
    UNDEFINED_COLUMN,
    UNDEFINED_FUNCTION,
    AMBIGUOUS_NAME,
    TYPE_MISMATCH,

    /** A column that is neither grouped nor aggregated, or an aggregate where none may stand. */
    GROUPING_ERROR,

    /** A request that makes sense, and that Gyre does not serve. */
    NOT_SUPPORTED,

    /** A value that does not fit its type. */
    OUT_OF_RANGE,
    DIVISION_BY_ZERO,

    /** A cell or a literal that cannot be read as its type. */
    INVALID_VALUE,

    /** A text file that is malformed, or could be read in more than one way. */
    BAD_TEXT_FILE,

    /** Work beyond one of the stated limits. */
    LIMIT_EXCEEDED,

    /** Work that does not fit the memory that it was given. */
    OUT_OF_MEMORY,

    /** Data and a key that do not belong together. */
    WRONG_KEY,

    /** A server key that lacks the part that the work needs. */
    MISSING_KEY,

    /** A Gyre file that is cut short, altered or of the wrong kind. */
    DAMAGED_FILE,

    /** A file from a later release. */
    NEWER_FORMAT,

    /** A write that would destroy data or count it twice. */
    ALREADY_EXISTS,

    /** A request to a server with no token, or with one that the server does not know. */
    NOT_AUTHENTICATED,

    /** A key, a token or a query that a server does not hold. */
    NOT_FOUND,

    /** A request beyond a server's rate or queue. The same request can succeed later. */
    BUSY,

    /** A server that cannot be reached, or that failed through no fault of the request. */
    SERVER_FAILURE,

    /** A file that another writer is changing. */
    IN_USE,

    /** A request that would disclose more than its owner allows. */
    NOT_PERMITTED
}
