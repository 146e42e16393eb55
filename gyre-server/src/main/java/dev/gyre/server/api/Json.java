package dev.gyre.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.util.Optional;

/** The one spelling of records as JSON, on the wire and on the disk. Fields are in snake case, and a null is left out. */
public final class Json {
    private static final Gson GSON = new GsonBuilder()
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
            .create();

    private Json() {}

    public static byte[] write(Object value) {
        return (GSON.toJson(value) + "\n").getBytes(UTF_8);
    }

    /** The name is for the message. */
    public static <T> T read(String name, byte[] json, Class<T> type) {
        try {
            return Optional.ofNullable(GSON.fromJson(new String(json, UTF_8), type))
                    .orElseThrow(() -> new JsonParseException("empty"));
        } catch (JsonParseException e) {
            throw new GyreException(ErrorCode.DAMAGED_FILE, name + " is not the JSON that Gyre writes", e);
        }
    }
}
