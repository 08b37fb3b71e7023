/** Internal. The commands: each parses its arguments, calls the API and prints. */
@NullMarked
package io.overlap.cli;

import org.jspecify.annotations.NullMarked;
