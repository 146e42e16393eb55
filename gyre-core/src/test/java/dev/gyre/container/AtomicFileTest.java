package dev.gyre.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
    @TempDir
    Path folder;

    @Test
    void aFailedWriteLeavesTheOldFileAndNothingElse() throws IOException {
        Path file = Files.writeString(folder.resolve("data"), "old");
        assertThatThrownBy(() -> AtomicFile.replace(file, out -> {
                    out.write(new byte[1 << 20]);
                    throw new IOException("No space left on device");
                }))
                .hasMessageContaining("No space");
        assertThat(file).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("data");
    }

    @Test
    void replacingKeepsPermissionsAndLinks() throws IOException {
        Path file = Files.writeString(folder.resolve("data"), "old");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), file);
        AtomicFile.replace(link, out -> out.write('n'));
        assertThat(link).isSymbolicLink();
        assertThat(file).hasContent("n");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
    }

    @Test
    void aDanglingLinkIsFollowedAndALoopRefused() throws IOException {
        Files.createDirectory(folder.resolve("sub"));
        Files.createSymbolicLink(folder.resolve("sub/next"), Path.of("../data"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("sub/next"));
        AtomicFile.replaceSecret(link, out -> out.write('n'));
        assertThat(link).isSymbolicLink();
        assertThat(folder.resolve("data")).hasContent("n");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(link)))
                .isEqualTo("rw-------");
        Path loop = Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
        assertThatThrownBy(() -> AtomicFile.replace(loop, _ -> {})).hasMessageContaining("loop of symbolic links");
    }

    @Test
    void replacingKeepsTheGroup() throws IOException {
        Path file = Files.writeString(folder.resolve("data"), "old");
        try {
            Files.setAttribute(file, "unix:gid", 4242);
        } catch (FileSystemException _) {
            Assumptions.abort("this user cannot give a file to another group");
        }
        AtomicFile.replace(file, out -> out.write('n'));
        assertThat(Files.getAttribute(file, "unix:gid")).isEqualTo(4242);
    }

    /** Linux keeps an access control list among these, where Java cannot set one. */
    @Test
    void replacingKeepsExtendedAttributes() throws IOException {
        Path file = Files.writeString(folder.resolve("data"), "old");
        Assumptions.assumeTrue(Files.getFileStore(file).supportsFileAttributeView("user"));
        Files.setAttribute(file, "user:mark", new byte[] {7});
        AtomicFile.replace(file, out -> out.write('n'));
        assertThat(Files.getAttribute(file, "user:mark")).isEqualTo(new byte[] {7});
    }

    @Test
    void aSecretIsPrivateAndNeverOverwritten() throws IOException {
        Path file = folder.resolve("secret");
        AtomicFile.create(file, true, out -> out.write('a'));
        assertThatThrownBy(() -> AtomicFile.create(file, true, out -> out.write('b')))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThat(file).hasContent("a");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(folder.toFile().list()).containsExactly("secret");
    }
}
