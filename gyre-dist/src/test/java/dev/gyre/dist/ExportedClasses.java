package dev.gyre.dist;

import dev.gyre.Program;
import dev.gyre.runtime.Device;
import dev.gyre.spark.SparkEngine;
import dev.gyre.sql.Tables;
import dev.gyre.tfhers.TfheRs;
import java.io.IOException;
import java.lang.classfile.AccessFlags;
import java.lang.classfile.Attribute;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.reflect.AccessFlag;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes the classes of the exported packages to one jar, without their code. At a release, run it to make
 * {@code src/test/resources/released/VERSION/api.jar}. That jar is kept because no repository holds the release's own.
 */
final class ExportedClasses {
    static final Set<String> PACKAGES = Set.of(
            "dev.gyre",
            "dev.gyre.runtime",
            "dev.gyre.runtime.plan",
            "dev.gyre.runtime.tensor",
            "dev.gyre.spark",
            "dev.gyre.sql",
            "dev.gyre.tfhers");

    private static final ClassFile FILES = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);
    private static final ClassTransform SIGNATURES = ClassTransform.dropping(element -> switch (element) {
                case MethodModel method -> isHidden(method.flags());
                case FieldModel field -> isHidden(field.flags());
                case Attribute<?> attribute -> attribute.attributeName().equalsString("SourceFile");
                default -> false;
            })
            .andThen(ClassTransform.transformingMethods(MethodTransform.dropping(CodeModel.class::isInstance)));

    private ExportedClasses() {}

    static void main(String[] args) throws IOException, URISyntaxException {
        write(Path.of(args[0]));
    }

    static void write(Path jar) throws IOException, URISyntaxException {
        List<Class<?>> modules = List.of(Device.class, Program.class, Tables.class, TfheRs.class, SparkEngine.class);
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (Class<?> type : modules) {
                Path module = Path.of(
                        type.getProtectionDomain().getCodeSource().getLocation().toURI());
                try (FileSystem zip = Files.isDirectory(module) ? null : FileSystems.newFileSystem(module)) {
                    copy(zip == null ? module : zip.getPath("/"), out);
                }
            }
        }
    }

    private static boolean isHidden(AccessFlags flags) {
        return !flags.has(AccessFlag.PUBLIC) && !flags.has(AccessFlag.PROTECTED);
    }

    private static void copy(Path classes, ZipOutputStream out) throws IOException {
        for (Path file : Checkout.files(classes, "[^-]*\\.class")) {
            ClassModel type = FILES.parse(file);
            if (PACKAGES.contains(type.thisClass().asSymbol().packageName())) {
                out.putNextEntry(new ZipEntry(type.thisClass().asInternalName() + ".class"));
                out.write(FILES.transformClass(type, SIGNATURES));
            }
        }
    }
}
