package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.container.NamedOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest extends CommandTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            encrpyt                           | Did you mean encrypt
            keygen                            | --out
            keygen --out k --profile fast     | --profile
            query t.gyre --key k --out r      | Missing SQL
            try a.csv                         | SQL
            try a.csv SELECT n FROM t         | as one argument
            query SELECT t --key k --out r    | must come last
            try a.csv b.csv q                 | Too many
            try a.csv q --device gpu          | cuda:N
            try a.csv q --memory lots         | 512M
            try a.csv q --memory 99999999999T | 512M
            try a.csv q --type text           | COL=TYPE
            try a.csv q --separator ab        | one character
            try a.csv q --encoding klingon    | windows-1251
            try a.csv q --header-line -1      | negative
            """)
    void badUsageExitsWithTwo(String arguments, String hint) {
        Outcome outcome = gyre((Object[]) arguments.split(" "));
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains(hint, "--help");
    }

    @Test
    void listsTheCommandsWhenGivenNone() {
        assertThat(gyre().status()).isEqualTo(2);
        assertThat(gyre().err()).isEqualTo(gyre("--help").result()).contains("keygen", "bench");
        assertThat(gyre("--version").result()).startsWith("gyre ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"try", "keygen", "encrypt", "query", "decrypt", "explain", "inspect", "devices", "bench"})
    void everyCommandHasHelp(String command) {
        assertThat(gyre(command, "--help").result())
                .contains("gyre " + command)
                .isEqualTo(gyre("help", command).result());
    }

    @Test
    void listsTheCpu() {
        assertThat(gyre("devices").result()).contains("cpu", "--device auto takes");
    }

    @Test
    void readsSizes() {
        DeviceFlags.SizeConverter sizes = new DeviceFlags.SizeConverter();
        assertThat(sizes.convert("1.5g")).isEqualTo(3L << 29);
        assertThat(sizes.convert("512MiB")).isEqualTo(sizes.convert("536870912"));
    }

    @Test
    void drawsProgressWithTheTimeLeftAndWipesIt() throws InterruptedException {
        StringWriter screen = new StringWriter();
        try (Meter meter = new Meter(
                new Terminal(OutputStream.nullOutputStream(), new PrintWriter(screen), 80, () -> true), "Work")) {
            meter.report(0, 100);
            meter.report(25, 100);
            for (int wait = 0; wait < 600 && !screen.toString().contains("25%"); wait++) {
                Thread.sleep(50);
            }
        }
        assertThat(screen.toString())
                .containsPattern("\rWork +25% .* 25/100 \\(0:00:\\d\\d / 0:0\\d:\\d\\d\\)")
                .endsWith(" \r");
    }

    @Test
    void explainsAFullDisk() {
        OutputStream full = new NamedOutput("out.gyre", new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                throw new IOException("Aucun espace disponible");
            }
        });
        Throwable failure = catchThrowable(() -> full.write(0));
        assertThat(Failures.describe(failure)).contains("out.gyre", "Free some space");
        assertThat(Failures.isClosedPipe(failure)).isFalse();
    }
}
