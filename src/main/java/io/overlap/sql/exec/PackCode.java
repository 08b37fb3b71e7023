package io.overlap.sql.exec;

import io.overlap.spark.rows.Seqs;
import io.overlap.sql.task.ColumnWriter;
import io.overlap.sql.task.RowPacker;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;

/** The Java source by which a whole stage hands its rows to a {@link RowPacker}. */
final class PackCode {
  private static final Set<String> PUT_AS_THEY_ARE = Set.of("int", "long", "UTF8String");

  // How to make a word, filled with zeros, of a value of each Java type.
  private static final Map<String, String> AS_WORD =
      Map.of(
          "boolean", "(%s ? 1L : 0L)",
          "byte", "(%s & 0xFFL)",
          "short", "(%s & 0xFFFFL)",
          "int", "(%s & 0xFFFFFFFFL)",
          "long", "((long) %s)");

  private final CodegenContext context;
  private final RowPacker.Settings settings;
  private final String packer;
  private final String emit;

  /**
   * {@code passOn} takes the name of a variable that holds a row, and gives the code that passes
   * that row on.
   */
  PackCode(CodegenContext context, RowPacker.Settings settings, UnaryOperator<String> passOn) {
    this.context = context;
    this.settings = settings;
    packer = context.addMutableState(RowPacker.class.getName(), "packer", name -> "", true, true);
    String block = context.freshName("block");
    emit =
        function(
            "emit",
            "InternalRow %s;\nwhile ((%1$s = %s.poll()) != null) {\n%s\n}"
                .formatted(block, packer, passOn.apply(block)));
  }

  /**
   * The child's code returns with no block waiting only once its rows have ended. The packer is
   * made here, since the code of a union holds that of every input and a task runs only one.
   */
  String produce(String ofChild) {
    String shipped =
        context.addReferenceObj("settings", settings, RowPacker.Settings.class.getName());
    return """
        if (%1$s == null) %1$s = new %2$s(%3$s);
        %4$s
        if (shouldStop()) return;
        %1$s.finish();
        %5$s
        """
        .formatted(packer, RowPacker.class.getName(), shipped, function("pack", ofChild), emit);
  }

  /** The code for one row, to which the expressions are bound. */
  String consume(List<Expression> key, List<Expression> order, List<Expression> values) {
    var rest = new StringBuilder();
    if (!order.isEmpty()) {
      ExprCode row = asRow(order);
      rest.append("%s\n%s.putOrder(%s);\n".formatted(row.code(), packer, row.value()));
    }
    if (settings.contents().hasValues()) {
      rest.append(put("values", values));
    }
    String code =
        "%sif (!%s.absorbsKey()) {\n%sif (%2$s.endRow()) %s\n}\n"
            .formatted(put("key", key), packer, rest, emit);
    return settings.hasShortKeys() && key.stream().allMatch(PackCode::isWord)
        ? unlessAbsorbed(key, code)
        : code;
  }

  private String unlessAbsorbed(List<Expression> key, String rest) {
    var code = new StringBuilder();
    var anyNull = new StringBuilder();
    String[] words = {"0L", "0L"};
    for (int i = 0, bit = 0; i < key.size(); i++) {
      ExprCode value = key.get(i).genCode(context);
      code.append(value.code()).append('\n');
      anyNull.append(value.isNull()).append(" || ");
      String word =
          Objects.requireNonNull(AS_WORD.get(typeOf(key.get(i)))).formatted(value.value());
      int end = bit + settings.key().widthOf(i) * Byte.SIZE;
      words[bit / Long.SIZE] += " | %s << %s".formatted(word, bit % Long.SIZE);
      if (bit < Long.SIZE && end > Long.SIZE) {
        words[1] += " | %s >>> %s".formatted(word, Long.SIZE - bit);
      }
      bit = end;
    }
    return "%sif (%s!%s.absorbsShortKey(%s, %s)) {\n%s}\n"
        .formatted(code, anyNull, packer, words[0], words[1], rest);
  }

  private String put(String part, List<Expression> columns) {
    String writer = context.freshName(part);
    var code =
        new StringBuilder(
            "%s %s = %s.%s();\n%2$s.start();\n"
                .formatted(ColumnWriter.class.getName(), writer, packer, part));
    for (int i = 0; i < columns.size(); i++) {
      Expression column = columns.get(i);
      if (PUT_AS_THEY_ARE.contains(typeOf(column))) {
        ExprCode value = column.genCode(context);
        code.append(
            "%s\nif (%s) %s.putNull(%s); else %3$s.put((%s) (%s));\n"
                .formatted(value.code(), value.isNull(), writer, i, typeOf(column), value.value()));
      } else {
        ExprCode row = asRow(List.of(column));
        code.append("%s\n%s.putField(%s, 0, %s);\n".formatted(row.code(), writer, row.value(), i));
      }
    }
    return code.toString();
  }

  // A short key that is not absorbed is evaluated a second time, so it must not call the user's
  // code.
  private static boolean isWord(Expression column) {
    return AS_WORD.containsKey(typeOf(column))
        && !column.exists(part -> part instanceof NonSQLExpression);
  }

  private static String typeOf(Expression column) {
    return CodeGenerator.javaType(column.dataType());
  }

  private ExprCode asRow(List<Expression> columns) {
    return GenerateUnsafeProjection.createCode(context, Seqs.toScala(columns), false);
  }

  /** Adds a method, and returns the statement that calls it. */
  private String function(String purpose, String body) {
    String name = context.freshName(purpose);
    String method = "private void %s() throws java.io.IOException {\n%s\n}".formatted(name, body);
    return context.addNewFunction(name, method, false) + "();";
  }
}
