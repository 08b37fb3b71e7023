package io.overlap.api;

import com.esotericsoftware.kryo.Kryo;
import io.overlap.spark.ShippedClasses;
import org.apache.spark.serializer.KryoRegistrator;

/**
 * Registers what Overlap sends through Spark's serializer. A session that has {@code
 * spark.kryo.registrationRequired} names this class in {@code spark.kryo.registrator}.
 */
public final class KryoClasses implements KryoRegistrator {
  /** Spark makes one by reflection. */
  public KryoClasses() {}

  /** Registers the classes, in the same order in every process. */
  @Override
  public void registerClasses(Kryo kryo) {
    ShippedClasses.register(kryo);
  }
}
