/** Internal. Hadoop file systems and compression codecs. */
@NullMarked
package io.overlap.spark.storage;

import org.jspecify.annotations.NullMarked;
