/** Internal. Block shuffle, task memory, storage access, and every use of Spark's unstable API. */
@NullMarked
package io.overlap.spark;

import org.jspecify.annotations.NullMarked;
