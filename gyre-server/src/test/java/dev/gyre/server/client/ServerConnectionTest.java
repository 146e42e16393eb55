package dev.gyre.server.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These check text alone, and connect to nothing. */
class ServerConnectionTest {
    @ParameterizedTest
    @CsvSource({
        "http://127.0.0.1:1/, http://127.0.0.1:1",
        "http://[::1]:1, http://[::1]:1",
        "https://gyre.invalid/base/, https://gyre.invalid/base"
    })
    void takesTlsAnywhereAndPlainHttpOnLoopback(String url, String base) {
        assertThat(ServerConnection.requireSafe(url)).isEqualTo(base);
    }

    @ParameterizedTest
    @CsvSource({
        "http://gyre.invalid, unencrypted",
        "http://127.0.0.1.invalid, unencrypted",
        "localhost:1, is like",
        "http://localhost@gyre.invalid, is like"
    })
    void refusesAnyOtherUrl(String url, String words) {
        assertThatThrownBy(() -> ServerConnection.requireSafe(url)).hasMessageContaining(words);
    }
}
