package dev.gyre.sql.query.method;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.sql.query.expr.Expr;
import java.io.IOException;
import java.math.BigInteger;

/** An expression that a scan computes for each row, as blocks, so that bootstraps can go on from there. */
public interface ScannedValues {
    /** Computes the values of some neighbouring rows of one of a split's partitions. */
    interface Loaded {
        Ciphertext compute(int partition, int from, int rows, Session session);
    }

    /** It is never NULL. */
    Expr value();

    /** The type of the blocks, which hold the value less {@link #offset}. */
    IntType type();

    BigInteger offset();

    /** The planes that it reads of each row. */
    int planes();

    QueryCost cost(SplitShape shape, int rows, Engine engine);

    Loaded read(SplitRows split) throws IOException;
}
