package dev.gyre.dist;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.GeneralCodingRules;
import dev.gyre.Program;
import dev.gyre.bench.Suites;
import dev.gyre.cli.Main;
import dev.gyre.runtime.Device;
import dev.gyre.server.http.GyreServer;
import dev.gyre.spark.SparkEngine;
import dev.gyre.sql.Tables;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhers.TfheRs;
import java.net.URL;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Holds the layers of docs/architecture.md, and each package to what its {@code package-info.java} says. */
class ArchitectureTest {
    /** Every package, without {@code dev.gyre}. Each may use only those before it, and the {@link #VOCABULARY}. */
    static final List<String> LAYERS = words("""
            runtime runtime.simd runtime.plan runtime.tensor

            tfhe.ring tfhe tfhe.kernel tfhe.cuda tfhe.plane tfhe.f128 tfhe.scan tfhe.cpu tfhe.pack tfhe.share tfhe.squash
            tfhe.wash tfhe.device

            container internal.ir internal.circuit internal.integer internal.compile internal.key internal.data
            internal.schedule internal.program internal.compress internal.squash internal.scan internal.share
            internal.wash internal.forms internal.saved internal.linear API internal spi.scan spi

            tfhers.internal tfhers

            sql.table sql.csv sql.query.expr sql.query.model
            sql.query.syntax sql.query.client sql.query.plan sql.query.result
            sql.query.method sql.query.bootstrap sql.query.scan sql.query.run sql.query.answer
            sql.query.prepared sql.query sql

            server.api server.store server.jobs server.http server.client server.pg.catalog server.pg

            spark.internal spark cli bench.measure bench.f128 bench
            """);

    /** The values and options of the API, which the packages below it may use too. */
    private static final List<String> VOCABULARY = words("""
            Cost ErrorCode GyreException IntType Progress Remedy TextPosition WideType spi.ScanRows
            sql.Cell sql.CsvOptions sql.Cursor sql.QueryMethod sql.QueryOptions sql.Rows
            """);

    private static final DescribedPredicate<JavaClass> SECRETS = describe(
            "are secret keys",
            type -> type.getName().matches("dev\\.gyre\\.[^$]*(Secret|SecretKeys|OwnerSecrets|ClientKey)"));

    private static final JavaClasses ALL = new ClassFileImporter()
            .importUrls(Stream.of(
                            Device.class,
                            Parameters.class,
                            Program.class,
                            TfheRs.class,
                            Tables.class,
                            GyreServer.class,
                            SparkEngine.class,
                            Main.class,
                            Suites.class)
                    .<URL>map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                    .toList())
            .that(describe("are in a package", type -> !type.getPackageName().isEmpty()));

    private static List<String> words(String text) {
        return List.of(text.strip().split("\\s+"));
    }

    /** Full names. A name that starts with {@code /} is from outside Gyre. */
    private static String[] packages(List<String> names) {
        return names.stream()
                .map(name ->
                        name.equals("API") ? "dev.gyre" : name.startsWith("/") ? name.substring(1) : "dev.gyre." + name)
                .toArray(String[]::new);
    }

    @Test
    void everyPackageHasALayerAndAnAnnotatedPackageInfo() {
        Set<String> found = ALL.stream().map(JavaClass::getPackageName).collect(toSet());
        assertThat(found).containsExactlyInAnyOrder(packages(LAYERS));
        assertThat(found).allMatch(name -> ALL.getPackage(name).isAnnotatedWith("org.jspecify.annotations.NullMarked"));
    }

    @ParameterizedTest
    @FieldSource("LAYERS")
    void aPackageUsesOnlyThoseBelowIt(String layer) {
        DescribedPredicate<JavaClass> above =
                resideInAnyPackage(packages(LAYERS.subList(LAYERS.indexOf(layer) + 1, LAYERS.size())));
        boolean knowsTheApi = LAYERS.indexOf(layer) >= LAYERS.indexOf("container");
        noClasses()
                .that()
                .resideInAnyPackage(packages(List.of(layer)))
                .should()
                .dependOnClassesThat(describe(
                        "lie above it",
                        type -> above.test(type)
                                && !(knowsTheApi
                                        && VOCABULARY.contains(type.getBaseComponentType()
                                                .getName()
                                                .replaceAll("^dev\\.gyre\\.|\\$.*", "")))))
                .check(ALL);
    }

    /** What a package's own description rules out, though it lies below. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tfhe tfhe.ring                                  | runtime..
            internal.ir                                     | runtime.. tfhe.. container
            internal.circuit internal.compile               | runtime.. internal.key internal.data container
            internal.integer                                | runtime.. tfhe.. internal.ir
            internal.schedule                               | internal.ir internal.circuit internal.compile tfhe.pack tfhe.scan tfhe.squash
            spi.scan                                        | runtime.. container internal.schedule
            container tfhers.internal                       | runtime..
            sql.. spark.. cli                               | internal internal.key internal.data internal.schedule internal.program internal.forms
            sql.. spark..                                   | tfhers..
            sql.query..                                     | sql.csv
            sql.csv                                         | tfhe.. runtime..
            sql.query.expr sql.query.syntax sql.query.plan  | tfhe.. runtime.. spi container
            sql.query.client                                | tfhe.. runtime.. spi sql.query.syntax
            sql.query.result                                | sql.query.syntax sql.query.plan
            sql.query.method sql.query.bootstrap sql.query.scan sql.query.run | sql.query.syntax
            server..                                        | tfhe.. tfhers.. internal.. sql.csv
            server.client server.pg..                       | server.store server.jobs server.http
            cli                                             | spark..
            """)
    void aPackageKnowsNothingOf(String these, String those) {
        for (String each : packages(words(these))) {
            noClasses()
                    .that()
                    .resideInAPackage(each)
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(words(those)))
                    .check(ALL);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /jdk.incubator.vector  | runtime.simd runtime.tensor tfhe.cpu tfhe.f128
            /de.siegmar.fastcsv..  | sql.csv
            /com.google.protobuf.. | sql.query.model bench
            /com.google.re2j..     | sql.query.expr
            /dev.hardwood..        | sql.csv
            /org.bouncycastle..    | container
            /org.apache.spark..    | spark..
            /com.sun.net.httpserver | server.http
            /java.net.http         | server.client
            /picocli..             | cli spark.internal
            tfhe.cuda              | tfhe..
            """)
    void aLibraryIsUsedOnlyBy(String library, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(words(users)))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(words(library)))
                .check(ALL);
    }

    @Test
    void theServersSideNeverSeesASecretKey() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(words("""
                        tfhe.kernel tfhe.cpu tfhe.cuda tfhe.f128 tfhe.device internal.schedule internal.program
                        internal.compress spi.scan sql.query.plan sql.query.method sql.query.bootstrap
                        sql.query.scan sql.query.run sql.query.answer tfhe.wash server.api server.store server.jobs server.http spark..
                        """)))
                .should()
                .dependOnClassesThat(SECRETS)
                .check(ALL);
    }

    @Test
    void onlyACommandTouchesTheTerminal() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.gyre.cli")
                .and()
                .doNotHaveFullyQualifiedName("dev.gyre.spark.internal.Submit")
                .should(GeneralCodingRules.ACCESS_STANDARD_STREAMS)
                .check(ALL);
    }
}
