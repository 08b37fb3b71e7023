package io.overlap.input.records;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * From the stored fields of an input to a scan's.
 *
 * @param sql the filter and the select, unless the stored fields serve as they are
 * @param rowWidth how many of the first fields are the input's row
 * @param keyOrdinals which fields are the key, and then any others that a {@link Ranking} reads
 */
public record Projection(
    Optional<UnaryOperator<Dataset<Row>>> sql, int rowWidth, List<Integer> keyOrdinals) {}
