/** Internal. The Spark stages that build, merge, store, broadcast and probe Bloom filters. */
@NullMarked
package io.overlap.bloom;

import org.jspecify.annotations.NullMarked;
