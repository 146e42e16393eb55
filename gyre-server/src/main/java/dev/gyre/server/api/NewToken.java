package dev.gyre.server.api;

/** A token, the one time that it is shown. */
public record NewToken(String id, String token) {
    @Override
    public String toString() {
        return "NewToken[" + id + "]";
    }
}
