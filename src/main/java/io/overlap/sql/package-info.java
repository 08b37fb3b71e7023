/**
 * Internal: the plug-in that plans Spark SQL's set operators onto the engine. It knows no path,
 * output or report. Users only name its classes in settings.
 */
package io.overlap.sql;
