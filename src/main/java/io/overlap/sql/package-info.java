/**
 * Internal. The plug-in that plans Spark SQL's set operators onto the engine. It knows no path,
 * output or report. Start at {@code SetStrategy}.
 */
@NullMarked
package io.overlap.sql;

import org.jspecify.annotations.NullMarked;
