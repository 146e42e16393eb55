package dev.gyre.spark.internal;

import dev.gyre.GyreException;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** A file as the driver found it. A plan holds only for those very files, so one that has changed since is refused. */
record Part(String name, Path path, long length, long modified) implements Serializable {
    static Part of(String name, FileStatus status) {
        return new Part(name, status.getPath(), status.getLen(), status.getModificationTime());
    }

    /** The given files, and the files in the given folders by the order of their names. */
    static List<Part> list(List<String> names, Configuration hadoop) throws IOException {
        List<Part> parts = new ArrayList<>();
        for (String name : names) {
            Place place = Place.of(name, hadoop);
            FileStatus status = place.status();
            parts.addAll(status.isDirectory() ? inFolder(place) : List.of(of(name, status)));
        }
        return parts;
    }

    private static List<Part> inFolder(Place folder) throws IOException {
        FileStatus[] files = folder.system()
                .listStatus(folder.path(), path -> !path.getName().matches("(?s)[._].*"));
        if (files.length == 0) {
            throw new GyreException("the folder " + folder.name() + " has no files; put the table's parts in it");
        }
        Arrays.sort(files, Comparator.comparing(file -> file.getPath().getName()));
        List<Part> parts = new ArrayList<>();
        for (FileStatus file : files) {
            String name =
                    folder.name().replaceFirst("/+$", "") + "/" + file.getPath().getName();
            if (file.isDirectory()) {
                throw new GyreException(
                        name + " is a folder inside a table's folder; name each folder of parts itself");
            }
            // Some stores list a time more finely than they give it in a file's status, which is what tasks compare.
            parts.add(of(name, folder.system().getFileStatus(file.getPath())));
        }
        return parts;
    }

    Place place(Configuration hadoop) throws IOException {
        return Place.of(name, path, hadoop);
    }

    FSDataInputStream open(Configuration hadoop) throws IOException {
        Place place = place(hadoop);
        FileStatus now = place.status();
        if (now.getLen() != length || now.getModificationTime() != modified) {
            throw new GyreException(name + " has changed since the query began, or is not the same file on every"
                    + " machine; run the query again once it is");
        }
        return place.system().open(path);
    }
}
