package io.overlap.spark;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;
import scala.reflect.ClassTag$;

/**
 * The classes that a job may broadcast, persist or collect. They are found in the jar and written
 * by Java serialization, so neither a new class nor the type of a field has to be listed.
 */
public final class ShippedClasses {
  private static final List<Class<?>> OF_LIBRARIES =
      List.of(
          Object[].class,
          byte[][].class,
          long[][].class,
          ArrayList.class,
          HashMap.class,
          ClassTag$.MODULE$.apply(byte[].class).getClass());
  private static final List<Class<?>> OWN = findOwn();

  private ShippedClasses() {}

  public static void register(Kryo kryo) {
    OF_LIBRARIES.forEach(kryo::register);
    for (Class<?> type : OWN) {
      kryo.register(type, new JavaSerializer());
      kryo.register(type.arrayType());
    }
  }

  private static List<Class<?>> findOwn() {
    try {
      Path source =
          Path.of(ShippedClasses.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (Files.isDirectory(source)) {
        return serializableUnder(source);
      }
      try (FileSystem jar = FileSystems.newFileSystem(source)) {
        return serializableUnder(jar.getPath("/"));
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (URISyntaxException | ClassNotFoundException failure) {
      throw new IllegalStateException("Cannot list the classes in Overlap's jar.", failure);
    }
  }

  private static List<Class<?>> serializableUnder(Path root)
      throws IOException, ClassNotFoundException {
    List<String> names;
    try (Stream<Path> files = Files.walk(root.resolve("io/overlap"))) {
      names =
          files
              .map(file -> root.relativize(file).toString().replaceAll("[/\\\\]", "."))
              .filter(name -> name.endsWith(".class"))
              .filter(name -> !name.matches("io\\.overlap\\.(cli|shaded)\\..*|.*package-info.*"))
              .map(name -> name.substring(0, name.lastIndexOf('.')))
              .sorted()
              .toList();
    }
    List<Class<?>> types = new ArrayList<>();
    for (String name : names) {
      Class<?> type = Class.forName(name, false, ShippedClasses.class.getClassLoader());
      if (Serializable.class.isAssignableFrom(type)) {
        types.add(type);
      }
    }
    return types;
  }
}
