package dev.gyre.internal.linear;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigInteger;
import java.util.Arrays;

/** The numbers of a linear model. */
public final class Weights {
    /** The most features, and the most scores: a row of either is 1 GiB on a device. */
    static final int MAX_COLUMNS = 1 << 16;

    private final long[][] rows;
    private final long[] biases;

    public Weights(long[][] rows, long[] biases) {
        this.rows = Arrays.stream(rows).map(long[]::clone).toArray(long[][]::new);
        this.biases = biases.clone();
        requireColumns("scores", rows.length);
        requireColumns("features", rows[0].length);
        requireRectangle("weights", this.rows);
        if (biases.length != rows.length) {
            throw new GyreException("there are " + rows.length + " rows of weights, and " + biases.length + " biases");
        }
        if ((long) features() * scores() > 1 << 28) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "a linear model has at most 2^28 weights, not " + (long) features() * scores());
        }
    }

    static void requireColumns(String what, int count) {
        if (count < 1 || count > MAX_COLUMNS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED, "a linear model has 1 to " + MAX_COLUMNS + " " + what + ", not " + count);
        }
    }

    static void requireRectangle(String what, long[][] rows) {
        for (int row = 1; row < rows.length; row++) {
            if (rows[row].length != rows[0].length) {
                throw new GyreException(
                        "row %d has %d %s, and row 0 has %d".formatted(row, rows[row].length, what, rows[0].length));
            }
        }
    }

    public int features() {
        return rows[0].length;
    }

    public int scores() {
        return rows.length;
    }

    long weight(int score, int feature) {
        return rows[score][feature];
    }

    long bias(int score) {
        return biases[score];
    }

    /** The rows end to end. */
    long[] flat() {
        return Arrays.stream(rows).flatMapToLong(Arrays::stream).toArray();
    }

    void requireFeatures(int given) {
        if (given != features()) {
            throw new GyreException("the model takes " + features() + " features, not " + given);
        }
    }

    public long[] evaluate(long[] row) {
        requireFeatures(row.length);
        long[] result = new long[scores()];
        for (int score = 0; score < result.length; score++) {
            BigInteger sum = BigInteger.valueOf(biases[score]);
            for (int feature = 0; feature < row.length; feature++) {
                sum = sum.add(BigInteger.valueOf(rows[score][feature]).multiply(BigInteger.valueOf(row[feature])));
            }
            if (sum.bitLength() >= Long.SIZE) {
                throw new GyreException(
                        ErrorCode.OUT_OF_RANGE, "score " + score + " is " + sum + ", which does not fit a long");
            }
            result[score] = sum.longValue();
        }
        return result;
    }
}
