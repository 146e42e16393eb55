package dev.gyre.tfhe.scan;

import java.util.List;

/**
 * One expansion tree. Its root is a sum of planes, and each row gets a ciphertext of its own coefficient of that sum.
 * For a gadget's scale s, bit i of a number whose planes are stored at 2^-26 is raised by 26 - s + i.
 */
public record Leaf(List<Raised> planes) {
    /** A plane times 2^raise, modulo 2^64, and negated if so marked. */
    public record Raised(int plane, int raise, boolean negative) {
        public Raised {
            if (plane < 0 || raise < 0 || raise >= Long.SIZE) {
                throw new IllegalArgumentException("no leaf has plane " + plane + " raised by " + raise);
            }
        }

        /** What the plane's words are multiplied by. */
        public long factor() {
            return (negative ? -1L : 1L) << raise;
        }
    }

    public Leaf {
        planes = List.copyOf(planes);
        if (planes.isEmpty()) throw new IllegalArgumentException("a leaf needs a plane");
    }

    /** The leaf of a single plane. */
    public static Leaf of(int plane, int raise) {
        return new Leaf(List.of(new Raised(plane, raise, false)));
    }
}
