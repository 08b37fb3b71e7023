/** Internal. Block shuffle, task memory, storage access, and most uses of Spark's unstable API. */
@NullMarked
package io.overlap.spark;

import org.jspecify.annotations.NullMarked;
