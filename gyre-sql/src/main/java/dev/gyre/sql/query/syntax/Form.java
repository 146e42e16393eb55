package dev.gyre.sql.query.syntax;

/** The operators and functions of one row. {@code NOT IN} and its like are {@code NOT} of the plain form. */
public enum Form {
    ADD("+"),
    SUBTRACT("-"),
    MULTIPLY("*"),
    DIVIDE("/"),
    REMAINDER("%"),
    NEGATE("-"),
    EQ("="),
    NE("<>"),
    LT("<"),
    LE("<="),
    GT(">"),
    GE(">="),
    /** The value, then both ends. */
    BETWEEN("BETWEEN"),
    /** The value, then the list. */
    IN("IN"),
    IS_NULL("IS NULL"),
    IS_TRUE("IS TRUE"),
    IS_FALSE("IS FALSE"),
    /** Two or more operands, as for {@code OR}. */
    AND("AND"),
    OR("OR"),
    NOT("NOT"),
    /** Conditions and results in turn, then the result if none holds. */
    CASE("CASE"),
    /** The value, candidates and results in turn, then the result if none matches. */
    SIMPLE_CASE("CASE"),
    ABS("ABS"),
    LEAST("LEAST"),
    GREATEST("GREATEST"),
    COALESCE("COALESCE"),
    NULLIF("NULLIF");

    private final String spelling;

    Form(String spelling) {
        this.spelling = spelling;
    }

    public String spelling() {
        return spelling;
    }
}
