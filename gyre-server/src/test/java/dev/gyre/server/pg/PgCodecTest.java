package dev.gyre.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.server.pg.catalog.PgType;
import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.postgresql.util.ByteConverter;

class PgCodecTest {
    @Test
    void numericsAgreeWithPgjdbcBothWays() {
        Random random = new Random(3);
        for (int i = 0; i < 500; i++) {
            BigInteger digits =
                    new BigInteger(random.nextInt(200), random).multiply(BigInteger.TEN.pow(random.nextInt(9)));
            BigDecimal value = new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(30));
            assertThat(ByteConverter.numeric(PgCodec.encode(value, PgType.NUMERIC, true)))
                    .isEqualTo(value);
            assertThat(PgCodec.decode(ByteBuffer.wrap(ByteConverter.numeric(value)), PgType.NUMERIC.oid, true))
                    .isEqualTo(new Cell.Decimal(value));
        }
    }

    @Test
    void spellsYearsAsPostgresqlDoes() {
        assertThat(PgCodec.encode(LocalDate.of(0, 2, 3), PgType.DATE, false))
                .asString(UTF_8)
                .isEqualTo("0001-02-03 BC");
        assertThat(PgCodec.encode(LocalDate.of(12_345, 2, 3), PgType.DATE, false))
                .asString(UTF_8)
                .isEqualTo("12345-02-03");
    }
}
