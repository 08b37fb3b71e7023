/** The operations that programs call. */
@NullMarked
package io.overlap.api;

import org.jspecify.annotations.NullMarked;
