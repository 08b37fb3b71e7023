/** Internal. The flags that commands share, and how their values are parsed. */
@NullMarked
package io.overlap.cli.options;

import org.jspecify.annotations.NullMarked;
