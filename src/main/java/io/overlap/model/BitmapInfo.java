package io.overlap.model;

import java.util.OptionalLong;

/**
 * What a saved integer set holds.
 *
 * @param format the file's layout
 * @param count the number of values
 * @param minimum the least value in signed order, or nothing for an empty set
 * @param maximum the greatest value in signed order, or nothing for an empty set
 * @param bytes the size of the file
 */
public record BitmapInfo(
    RoaringFormat format, long count, OptionalLong minimum, OptionalLong maximum, long bytes) {}
