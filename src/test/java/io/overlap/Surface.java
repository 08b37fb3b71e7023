package io.overlap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.Parameterizable;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/** What some source files show to other packages, as the compiler sees it. */
final class Surface {
  private static final Pattern TYPE_NAME = Pattern.compile("([a-z]\\w*\\.)+[A-Z]\\w*");
  private static final Pattern USABLE_TYPE =
      Pattern.compile(
          "(java\\..*|org\\.apache\\.spark(\\.sql)?|io\\.overlap\\.(api|model|store))\\.[A-Z]\\w*"
              + "|org\\.apache\\.spark\\.serializer\\.KryoRegistrator|com\\.esotericsoftware\\.kryo\\.Kryo");

  /** A line for each type and member that is not marked internal. */
  final List<String> signatures = new ArrayList<>();

  /** A line for each breach of the rules. */
  final List<String> faults = new ArrayList<>();

  private final Elements elements;
  private final Trees trees;

  private Surface(JavacTask task) {
    elements = task.getElements();
    trees = Trees.instance(task);
  }

  static Surface of(List<Path> sources) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    try (var files = compiler.getStandardFileManager(diagnostics, null, UTF_8)) {
      var options = List.of("-proc:none", "-cp", System.getProperty("java.class.path"));
      var units = files.getJavaFileObjectsFromPaths(sources);
      var task = (JavacTask) compiler.getTask(null, files, diagnostics, options, null, units);
      var surface = new Surface(task);
      ElementFilter.typesIn(task.analyze()).forEach(surface::visit);
      assertThat(diagnostics.getDiagnostics())
          .noneMatch(found -> found.getKind() == Diagnostic.Kind.ERROR);
      return surface;
    }
  }

  private void visit(Element element) {
    if (!isVisible(element) || isImplicit(element)) {
      return;
    }
    String name = nameOf(element);
    String javadoc = Objects.toString(elements.getDocComment(element), "").strip();
    if (javadoc.isEmpty()) {
      faults.add(name + " has no Javadoc");
    }
    if (!javadoc.startsWith("Internal:")) {
      declare(name, element);
      for (Element component : ElementFilter.recordComponentsIn(element.getEnclosedElements())) {
        declare(nameOf(component) + "()", component);
        if (!javadoc.contains("@param " + component.getSimpleName() + " ")) {
          faults.add(nameOf(component) + " has no @param");
        }
      }
      element.getEnclosedElements().forEach(this::visit);
    }
  }

  private void declare(String name, Element element) {
    String signature = (name + typesOf(element)).replaceAll("@[\\w.]+ ", "");
    Stream<TypeMirror> bounds =
        element instanceof Parameterizable generic
            ? generic.getTypeParameters().stream().flatMap(type -> type.getBounds().stream())
            : Stream.empty();
    TYPE_NAME
        .matcher(signature + listed(" ", bounds))
        .results()
        .map(MatchResult::group)
        .filter(USABLE_TYPE.asMatchPredicate().negate())
        .forEach(type -> faults.add(name + " exposes " + type));
    String modifier = element.getModifiers().contains(Modifier.STATIC) ? " (static)" : "";
    signatures.add(signature.replaceAll("\\b([a-z]\\w*\\.)+(?=[A-Z])", "") + modifier);
  }

  private static String typesOf(Element element) {
    if (element instanceof TypeElement type) {
      return listed(
          " is ", Stream.concat(Stream.of(type.getSuperclass()), type.getInterfaces().stream()));
    }
    if (element instanceof ExecutableElement method) {
      return "("
          + listed("", method.getParameters().stream().map(Element::asType))
          + "): "
          + method.getReturnType()
          + listed(" throws ", method.getThrownTypes().stream());
    }
    return ": " + element.asType();
  }

  private static String listed(String prefix, Stream<? extends TypeMirror> types) {
    String list = types.map(TypeMirror::toString).collect(joining(", "));
    return list.isEmpty() ? "" : prefix + list;
  }

  private static String nameOf(Element element) {
    return element instanceof TypeElement type
        ? type.getQualifiedName().toString()
        : nameOf(element.getEnclosingElement()) + "#" + element.getSimpleName();
  }

  private static boolean isVisible(Element element) {
    return element.getKind() != ElementKind.RECORD_COMPONENT
        && (element.getModifiers().contains(Modifier.PUBLIC)
            || element.getModifiers().contains(Modifier.PROTECTED));
  }

  /** Whether the compiler supplied it to an enum or a record. */
  private boolean isImplicit(Element element) {
    return trees.getTree(element) == null
        || (element.getEnclosingElement().getKind() == ElementKind.RECORD
            && elements.getOrigin(element) == Elements.Origin.MANDATED);
  }
}
