/** Internal. The bytes of a saved filter, as docs/filter-format.md specifies them. */
@NullMarked
package io.overlap.store.format;

import org.jspecify.annotations.NullMarked;
