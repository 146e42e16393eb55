package dev.gyre.tfhe.scan;

import java.util.List;
import java.util.stream.Stream;

/** A sum of shifted registers, which costs no product. With no terms it is zero. */
public record LinearForm(List<Shifted> terms) {
    /** The register that always holds the clear 1: a mask of zeros, and a body of 2^-(j+1) for j below 26. */
    public static final int ONE = -1;

    public static final LinearForm ZERO = new LinearForm(List.of());

    /** A register's integer times 2^shift, which is its ciphertext times X^shift, and negated if so marked. */
    public record Shifted(int register, int shift, boolean negative) {
        public Shifted {
            ScanProgram.checkShift(shift);
        }
    }

    public LinearForm {
        terms = List.copyOf(terms);
    }

    /** A register as it is. */
    public static LinearForm of(int register) {
        return of(register, 0, false);
    }

    public static LinearForm of(int register, int shift, boolean negative) {
        return new LinearForm(List.of(new Shifted(register, shift, negative)));
    }

    public LinearForm plus(LinearForm other) {
        return new LinearForm(
                Stream.concat(terms.stream(), other.terms.stream()).toList());
    }
}
