package io.overlap.report;

import io.overlap.model.Comparison;
import io.overlap.model.internal.Printable;

/** Two circles whose areas, and the area that they share, are in proportion to the counts. */
final class VennDiagram {
  private static final double WIDTH = 560;
  private static final double HEIGHT = 280;
  private static final double MARGIN = 4;
  private static final double LEAST_RADIUS = 3;
  private static final double LEAST_VISIBLE_WIDTH = 1;
  private static final int BISECTIONS = 60;

  private VennDiagram() {}

  static Html of(Comparison comparison) {
    long left = comparison.sets().get(0).distinctKeys();
    long right = comparison.sets().get(1).distinctKeys();
    long shared = comparison.intersectionCount();
    Circles circles = Circles.withAreas(left, right, shared).fitted();
    long union = comparison.unionCount();
    return Html.of(
        """
        <section id="venn"><h2>Overlap</h2><div class="venn">
        <svg viewBox="0 0 %.0f %.0f" role="img" aria-label="Venn diagram">%s%s</svg>
        <table>%s%s%s</table></div>
        <p class="note">Areas are in proportion to distinct keys.%s</p></section>
        """,
        WIDTH,
        HEIGHT,
        circle(0, circles.leftCentre(), circles.left()),
        circle(1, circles.leftCentre() + circles.distance(), circles.right()),
        row(Html.of("Only in %s", Labels.full(comparison, 0)), left - shared, union),
        row(Html.of("In both"), shared, union),
        row(Html.of("Only in %s", Labels.full(comparison, 1)), right - shared, union),
        circles.hidesARegion(left - shared, shared, right - shared)
            ? " A region is too small to draw to scale here; its count is exact."
            : "");
  }

  private static Html circle(int input, double centre, double radius) {
    return radius == 0
        ? Html.NONE
        : Html.of(
            "<circle class=\"%s\" cx=\"%.2f\" cy=\"%.0f\" r=\"%.2f\"/>",
            Labels.colour(input), centre, HEIGHT / 2, Math.max(LEAST_RADIUS, radius));
  }

  private static Html row(Html label, long count, long union) {
    return Html.of(
        "<tr><th>%s</th><td><strong>%s</strong></td><td>%s</td></tr>",
        label, Numbers.count(count), Printable.tablePercent(count, union));
  }

  /** Two radii, and the distance between the centres. */
  record Circles(double left, double right, double distance) {
    static Circles withAreas(long leftArea, long rightArea, long sharedArea) {
      double left = Math.sqrt(leftArea / Math.PI);
      double right = Math.sqrt(rightArea / Math.PI);
      if (sharedArea == 0) {
        return new Circles(left, right, left + right + Math.max(left, right) / 8);
      }
      double near = Math.abs(left - right);
      if (sharedArea == Math.min(leftArea, rightArea)) {
        return new Circles(left, right, near * 3 / 4);
      }
      double far = left + right;
      for (int i = 0; i < BISECTIONS; i++) {
        double middle = (near + far) / 2;
        if (lensArea(left, right, middle) > sharedArea) {
          near = middle;
        } else {
          far = middle;
        }
      }
      return new Circles(left, right, far);
    }

    private static double lensArea(double left, double right, double distance) {
      return segmentArea(left, right, distance) + segmentArea(right, left, distance);
    }

    /** The part of a circle that lies beyond the chord that it has in common with another. */
    private static double segmentArea(double radius, double other, double distance) {
      double cosine =
          (distance * distance + radius * radius - other * other) / (2 * distance * radius);
      double angle = 2 * Math.acos(Math.max(-1, Math.min(1, cosine)));
      return radius * radius * (angle - Math.sin(angle)) / 2;
    }

    Circles fitted() {
      double scale =
          Math.min(
              (WIDTH - 2 * MARGIN) / (reachLeft() + reachRight()),
              (HEIGHT / 2 - MARGIN) / Math.max(left, right));
      return new Circles(left * scale, right * scale, distance * scale);
    }

    double leftCentre() {
      return (WIDTH + reachLeft() - reachRight()) / 2;
    }

    boolean hidesARegion(long onlyLeft, long shared, long onlyRight) {
      return (left > 0 && left < LEAST_RADIUS)
          || (right > 0 && right < LEAST_RADIUS)
          || (onlyLeft > 0 && distance + left - right < LEAST_VISIBLE_WIDTH)
          || (shared > 0 && left + right - distance < LEAST_VISIBLE_WIDTH)
          || (onlyRight > 0 && distance + right - left < LEAST_VISIBLE_WIDTH);
    }

    private double reachLeft() {
      return Math.max(left, right - distance);
    }

    private double reachRight() {
      return Math.max(left, distance + right);
    }
  }
}
