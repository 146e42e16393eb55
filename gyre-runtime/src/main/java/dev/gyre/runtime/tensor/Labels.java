package dev.gyre.runtime.tensor;

import dev.gyre.runtime.Shape;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The index labels of the three tensors, a letter an index. */
record Labels(String a, String b, String c) {
    /** The GPU kernel's argument has room for this many loops. */
    static final int MOST = 32;

    static Labels parse(String text) {
        String bare = text.replace(" ", "");
        if (!bare.matches("[a-zA-Z]*,[a-zA-Z]*->[a-zA-Z]*")) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a contraction: give a letter for each index, as in \"mk,kn->mn\"");
        }
        String[] parts = bare.split(",|->", -1);
        Labels labels = new Labels(parts[0], parts[1], parts[2]);
        for (char label : labels.c.toCharArray()) {
            if (labels.c.indexOf(label) != labels.c.lastIndexOf(label)) {
                throw new IllegalArgumentException("in " + labels + ", the result has '" + label + "' twice");
            }
            if (labels.all().indexOf(label) < 0) {
                throw new IllegalArgumentException(
                        "in " + labels + ", the result's '" + label + "' is in neither input");
            }
        }
        if (labels.all().length() > MOST) {
            throw new IllegalArgumentException(labels + " has more than " + MOST + " different labels");
        }
        return labels;
    }

    /** Each label once. */
    String all() {
        return (a + b).chars().distinct().mapToObj(Character::toString).collect(Collectors.joining());
    }

    /** Each label's extent, on which the shapes must agree. */
    Map<Character, Long> extents(Shape a, Shape b, Shape c) {
        Map<Character, Long> extents = new LinkedHashMap<>();
        collect("A", this.a, a, extents);
        collect("B", this.b, b, extents);
        collect("C", this.c, c, extents);
        return extents;
    }

    private void collect(String tensor, String labels, Shape shape, Map<Character, Long> extents) {
        if (labels.length() != shape.rank()) {
            throw new IllegalArgumentException("in " + this + ", " + tensor + " has " + labels.length() + " labels and "
                    + shape.rank() + " dimensions");
        }
        for (int d = 0; d < shape.rank(); d++) {
            Long earlier = extents.putIfAbsent(labels.charAt(d), shape.extent(d));
            if (earlier != null && earlier != shape.extent(d)) {
                throw new IllegalArgumentException("in " + this + ", '" + labels.charAt(d) + "' has extent "
                        + shape.extent(d) + " in " + tensor + " and " + earlier + " before that");
            }
        }
    }

    @Override
    public String toString() {
        return "\"" + a + "," + b + "->" + c + "\"";
    }
}
