/** Internal. The entry point of the command line, and how it words mistakes. */
@NullMarked
package io.overlap.cli;

import org.jspecify.annotations.NullMarked;
