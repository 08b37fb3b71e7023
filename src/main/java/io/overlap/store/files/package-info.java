/** Internal. The permissions of files that replace others. */
@NullMarked
package io.overlap.store.files;

import org.jspecify.annotations.NullMarked;
