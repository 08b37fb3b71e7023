/**
 * Internal. Stages an output beside its place and swaps it in, so that readers see all of it or
 * none.
 */
@NullMarked
package io.overlap.output.publish;

import org.jspecify.annotations.NullMarked;
