package io.overlap.spark.rows;

import java.util.List;
import java.util.stream.Stream;
import scala.collection.immutable.List$;

/** Converts to and from Scala's collections, by types that are the same in Scala 2.12 and 2.13. */
public final class Seqs {
  private Seqs() {}

  public static <T> Stream<T> stream(scala.collection.Iterable<T> elements) {
    Stream.Builder<T> all = Stream.builder();
    for (scala.collection.Iterator<T> rest = elements.iterator(); rest.hasNext(); ) {
      all.add(rest.next());
    }
    return all.build();
  }

  public static <T> List<T> toJava(scala.collection.Iterable<T> elements) {
    return stream(elements).toList();
  }

  public static <T> scala.collection.immutable.List<T> toScala(List<? extends T> elements) {
    scala.collection.immutable.List<T> list = List$.MODULE$.empty();
    for (int i = elements.size() - 1; i >= 0; i--) {
      list = list.$colon$colon(elements.get(i));
    }
    return list;
  }
}
