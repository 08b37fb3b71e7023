/** Internal. What Spark's own sources read: Parquet, ORC, Avro, tables and Datasets. */
@NullMarked
package io.overlap.input.table;

import org.jspecify.annotations.NullMarked;
