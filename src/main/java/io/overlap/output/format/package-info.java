/** Internal. Turns a result into the bytes of a format, and writes them from tasks. */
@NullMarked
package io.overlap.output.format;

import org.jspecify.annotations.NullMarked;
