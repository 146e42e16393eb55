/** The body of one generated method. Each vector operation appends a line, and returns the name of its result. */
final class Code {
    private final StringBuilder text = new StringBuilder();
    private int depth = 2;
    private int values;

    void line(String format, Object... arguments) {
        text.append("    ".repeat(depth)).append(format.formatted(arguments)).append('\n');
    }

    /** Emits {@code head { body }}. */
    void block(String head, Runnable body) {
        line("%s {", head);
        depth++;
        body.run();
        depth--;
        line("}");
    }

    /**
     * A loop on x, which must end below 2^16. The mask bounds x, and hides the trip count: C2 would only spend time
     * peeling and unrolling these bodies.
     */
    void loop(String end, String step, Runnable body) {
        loop("x", end, step, body);
    }

    void loop(String index, String end, String step, Runnable body) {
        block("for (long %1$s = 0; %1$s < %2$s; %1$s = (%1$s + %3$s) & 0xFFFF)".formatted(index, end, step), body);
    }

    /** The mask changes no argument, but proves to C2 the range of all sums of them: it then drops the bounds checks. */
    void bound(String argument) {
        line("%s &= ADDRESS_MASK;", argument);
    }

    void address(String name, String value) {
        line("long %s = %s;", name, value);
    }

    String let(String format, Object... arguments) {
        String name = "v" + values++;
        line("var %s = %s;", name, format.formatted(arguments));
        return name;
    }

    String load(String address) {
        return let("DoubleVector.fromMemorySegment(DOUBLES, MEMORY, %s, ORDER)", address);
    }

    String broadcast(String value) {
        return let("DoubleVector.broadcast(DOUBLES, %s)", value);
    }

    String loadInts(String address) {
        return let("IntVector.fromMemorySegment(INTS, MEMORY, %s, ORDER)", address);
    }

    void store(String value, String address) {
        line("%s.intoMemorySegment(MEMORY, %s, ORDER);", value, address);
    }

    /** Arithmetic calls {@code lanewise} itself: the shorthands such as {@code add} double what C1 has to compile. */
    String add(String a, String b) {
        return let("%s.lanewise(ADD, %s)", a, b);
    }

    String sub(String a, String b) {
        return let("%s.lanewise(SUB, %s)", a, b);
    }

    String mul(String a, String b) {
        return let("%s.lanewise(MUL, %s)", a, b);
    }

    String neg(String a) {
        return let("%s.lanewise(NEG)", a);
    }

    /** a * b + c. Only b can come straight from memory on x86. */
    String fma(String a, String b, String c) {
        return let("%s.lanewise(FMA, %s, %s)", a, b, c);
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
