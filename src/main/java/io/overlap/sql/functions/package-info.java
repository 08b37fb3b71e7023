/** Internal. The SQL functions that test a saved filter or bitmap, which each executor loads. */
@NullMarked
package io.overlap.sql.functions;

import org.jspecify.annotations.NullMarked;
