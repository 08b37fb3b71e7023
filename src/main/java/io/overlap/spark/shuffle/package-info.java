/** Internal. Packs keys into blocks, and moves those through Spark's shuffle. */
@NullMarked
package io.overlap.spark.shuffle;

import org.jspecify.annotations.NullMarked;
