package dev.gyre;

/**
 * What the cells of a {@link WideMatrix} hold. Get it from {@link LinearModel#inputType}, and give its three numbers to
 * the data owner.
 *
 * @param min the least value
 * @param max the greatest value
 * @param messageBits the top bits of a 64-bit word that carry the value; the rest are room for noise
 */
public record WideType(long min, long max, int messageBits) {
    /** With more, the noise of a fresh encryption would reach the message. */
    public static final int MAX_MESSAGE_BITS = 45;

    /** Refuses a range that is empty, or has more values than the message bits tell apart. */
    public WideType {
        if (messageBits < 1 || messageBits > MAX_MESSAGE_BITS) {
            throw new GyreException("a wide value has 1 to " + MAX_MESSAGE_BITS + " message bits, not " + messageBits);
        }
        if (min > max || (max - min) >>> messageBits != 0) {
            throw new GyreException(min + " to " + max + " is not a range of " + messageBits + " message bits");
        }
    }

    @Override
    public String toString() {
        return min + " to " + max + " in " + messageBits + " message bits";
    }
}
