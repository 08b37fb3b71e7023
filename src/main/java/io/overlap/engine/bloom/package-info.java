/** Internal. The Spark stages that build, merge, broadcast and probe Bloom filters. */
@NullMarked
package io.overlap.engine.bloom;

import org.jspecify.annotations.NullMarked;
