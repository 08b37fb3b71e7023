package io.overlap.cluster;

class Spark4Checks extends StandaloneChecks {
  Spark4Checks() {
    super(Spark.FOUR);
  }
}
