/** Internal. Spark SQL's internal rows and plans, and the text form of each column type. */
@NullMarked
package io.overlap.spark.rows;

import org.jspecify.annotations.NullMarked;
