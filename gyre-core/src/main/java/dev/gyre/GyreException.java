package dev.gyre;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Input that Gyre refuses: a value outside its type, ciphertexts under different keys, a damaged file, a query that it
 * cannot answer exactly. The message names the cause, and never holds a secret key.
 */
public final class GyreException extends IllegalArgumentException {
    private final ErrorCode code;
    private final String reason;
    private final Remedy[] remedies;
    private final @Nullable TextPosition position;

    public GyreException(String message) {
        this(message, null);
    }

    public GyreException(String message, @Nullable Throwable cause) {
        this(ErrorCode.INVALID_ARGUMENT, message, new Remedy[0], null, cause);
    }

    /**
     * @param reason the cause, in words that name no option
     * @param remedies the options that settle it, any one of which will do
     */
    public GyreException(ErrorCode code, String reason, Remedy... remedies) {
        this(code, reason, remedies.clone(), null, null);
    }

    public GyreException(ErrorCode code, String reason, @Nullable Throwable cause, Remedy... remedies) {
        this(code, reason, remedies.clone(), null, cause);
    }

    private GyreException(
            ErrorCode code,
            String reason,
            Remedy[] remedies,
            @Nullable TextPosition position,
            @Nullable Throwable cause) {
        super(reason, cause);
        this.code = code;
        this.reason = reason;
        this.remedies = remedies;
        this.position = position;
    }

    /** The same error with a position. The position is for programs: the message stays as it is. */
    public GyreException at(TextPosition position) {
        return new GyreException(code, reason, remedies, position, getCause());
    }

    /** The same error with {@code context}, such as "in the input 'x', ", before its reason. */
    public GyreException within(String context) {
        return new GyreException(code, context + reason, remedies, position, this);
    }

    public ErrorCode code() {
        return code;
    }

    /** The message without its remedies. */
    public String reason() {
        return reason;
    }

    public Optional<TextPosition> position() {
        return Optional.ofNullable(position);
    }

    public List<Remedy> remedies() {
        return List.of(remedies);
    }

    /** The reason, followed by each remedy in a front end's own words. */
    public String message(Function<Remedy, String> wording) {
        return Stream.concat(Stream.of(reason), Stream.of(remedies).map(wording))
                .collect(Collectors.joining("; "));
    }

    @Override
    public String getMessage() {
        return message(Remedy::toString);
    }
}
