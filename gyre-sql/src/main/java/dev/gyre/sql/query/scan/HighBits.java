package dev.gyre.sql.query.scan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import java.math.BigInteger;
import java.util.Optional;

/** A stored column over a power of two, rounded down. Grouping by that needs no comparison. */
record HighBits(Expr input, int shift) {
    /** Recognizes what {@link Exprs#floorDivide} makes: a quotient, around which a signed column is moved up and back. */
    static Optional<HighBits> of(Expr value) {
        boolean moved = value.op() == Op.ADD && value.operand(1).isConstant();
        Expr quotient = moved ? value.operand(0) : value;
        if (quotient.op() != Op.DIVIDE
                || !quotient.operand(1).isConstant()
                || quotient.operand(0).range().isSigned()
                || quotient.range().size().bitLength() <= 2) {
            return Optional.empty();
        }
        BigInteger divisor = quotient.operand(1).range().min();
        Expr input = quotient.operand(0);
        if (moved) {
            if (input.op() != Op.SUBTRACT
                    || !value.operand(1)
                            .range()
                            .min()
                            .multiply(divisor)
                            .equals(
                                    input.operand(1).isConstant()
                                            ? input.operand(1).payload()
                                            : null)) {
                return Optional.empty();
            }
            input = input.operand(0);
        }
        return input.op() == Op.INPUT
                        && input.secret()
                        && divisor.signum() > 0
                        && divisor.bitCount() == 1
                        && input.range().size().divide(divisor).bitLength() <= Short.SIZE
                ? Optional.of(new HighBits(input, divisor.getLowestSetBit()))
                : Optional.empty();
    }
}
