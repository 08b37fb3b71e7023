package io.overlap.cluster;

class Spark3Checks extends StandaloneChecks {
  Spark3Checks() {
    super(Spark.THREE);
  }
}
