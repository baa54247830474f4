#include "viewer/figures/map_layers.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "common/regions/sky_axes.hpp"
#include "viewer/figures/graticule.hpp"
#include "viewer/figures/lettering.hpp"
#include "viewer/figures/plot_content.hpp"
#include "viewer/figures/sky_labels.hpp"

namespace teravox::figures {
namespace {

using Strokes = std::vector<QPolygonF>;

QColor with_alpha(QColor colour, int alpha) {
  colour.setAlpha(alpha);
  return colour;
}

class LayerPainter {
 public:
  LayerPainter(QPainter& painter, const PlotMap& map, const MapLayers& layers)
      : painter_(painter),
        map_(map),
        layers_(layers),
        metrics_(painter.font()),
        room_(map.area.adjusted(1, 1, -1, -1)) {}

  /// Labels claim their room from the most to the least important, and are painted over all lines.
  void paint() {
    const QPolygonF beam = beam_on_screen(map_, layers_.beam);
    if (!beam.isEmpty()) room_.claim(beam.boundingRect());
    add_caption();
    if (layers_.sky) paint_grid();
    if (layers_.contours) paint_contours();
    if (layers_.sky && layers_.has_compass) paint_compass();
    if (layers_.ruler) paint_ruler(*layers_.ruler);
    for (const auto& [text, place] : grid_labels_) add_tag(text, place, {0, 0});
    if (layers_.outlines) paint_outlines();
    paint_beam(painter_, map_, layers_.beam);
    for (const auto& [text, box] : tags_) {
      painter_.fillRect(box, with_alpha(map_.theme.background, 225));
      painter_.setPen(map_.theme.text);
      paint_centred(painter_, text, box.center());
    }
  }

 private:
  /// Returns black or white, whichever stands out along more of the strokes.
  [[nodiscard]] QColor ink_for(const Strokes& strokes) const {
    double balance = 0;
    for (const QPolygonF& stroke : strokes) {
      for (qsizetype index = 1; index < stroke.size(); ++index) {
        const QLineF step(stroke[index - 1], stroke[index]);
        QColor colour =
            layers_.colour_at ? layers_.colour_at(map_.to_data(step.center())) : QColor();
        if (!colour.isValid() || colour.alpha() == 0) colour = map_.theme.background;
        balance += qGray(colour.rgb()) > 125 ? step.length() : -step.length();
      }
    }
    return balance > 0 ? Qt::black : Qt::white;
  }

  /// A faint casing keeps the lines visible where the map has the colour of their ink.
  void stroke(const Strokes& strokes, const QColor& ink, double width, bool is_dashed = false) {
    const QColor casing =
        with_alpha(qGray(ink.rgb()) > 125 ? Qt::black : Qt::white, ink.alpha() == 255 ? 100 : 45);
    for (const auto& [colour, size] : {std::pair(casing, width + 0.9), std::pair(ink, width)}) {
      QPen pen(colour, size, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
      if (is_dashed) pen.setDashPattern({3.5 / size, 2.5 / size});
      painter_.setPen(pen);
      for (const QPolygonF& line : strokes) painter_.drawPolyline(line);
    }
  }

  /// Puts text beside a place, in a direction from it. Returns whether there was room.
  bool add_tag(const QString& text, QPointF place, QPointF direction) {
    const QSizeF size(metrics_.horizontalAdvance(text) + 4, metrics_.capHeight() + 6);
    QRectF box({}, size);
    box.moveCenter(place + (extent_along(size, direction) / 2 + 2) * direction);
    if (!room_.claim(box)) return false;
    tags_.emplace_back(text, box);
    return true;
  }

  void add_caption() {
    // A narrow panel has only the number.
    const int word = layers_.caption.startsWith("Channel ") ? 1 : 0;
    for (const QString& text : {layers_.caption, layers_.caption.section(' ', word, word)}) {
      const QPointF start = map_.area.topLeft() + QPointF(1, 6 + metrics_.capHeight() / 2);
      if (text.isEmpty() || add_tag(text, start, {1, 0})) return;
    }
  }

  void paint_grid() {
    const Graticule grid(*layers_.sky, map_, metrics_.height());
    for (const auto coordinate : {Graticule::longitude, Graticule::latitude}) {
      for (const Graticule::Crossing& crossing : grid.inner_labels(coordinate))
        grid_labels_.emplace_back(grid.label(coordinate, crossing.value_deg).join(""),
                                  crossing.place);
    }
    // Labels inside the frame mean nothing without their lines.
    if (!layers_.has_grid && grid_labels_.empty()) return;
    Strokes lines = map_.visible_parts(grid.lines(Graticule::longitude));
    std::ranges::move(map_.visible_parts(grid.lines(Graticule::latitude)),
                      std::back_inserter(lines));
    stroke(lines, with_alpha(ink_for(lines), 215), map_.theme.is_paper ? 0.6 : 0.8);
  }

  void paint_contours() {
    std::array<Strokes, 2> by_sign;
    for (const Contour& contour : *layers_.contours)
      std::ranges::move(map_.visible_parts(contour.lines),
                        std::back_inserter(by_sign.at(contour.level < 0 ? 1 : 0)));
    const QColor ink = ink_for(by_sign[0].empty() ? by_sign[1] : by_sign[0]);
    const double width = map_.theme.is_paper ? 0.75 : 1;
    stroke(by_sign[0], ink, width);
    stroke(by_sign[1], ink, width, true);
  }

  void paint_outlines() {
    constexpr std::size_t most_labels = 300;
    std::array<Strokes, 2> by_kind;
    for (const Outline& outline : *layers_.outlines) {
      Strokes parts = map_.visible_parts(outline.lines);
      if (parts.empty()) continue;
      QRectF box;
      for (const QPolygonF& part : parts) box |= part.boundingRect().adjusted(-1, -1, 1, 1);
      std::ranges::move(parts, std::back_inserter(by_kind.at(outline.is_excluded ? 1 : 0)));
      if (outline.label.isEmpty() || tags_.size() >= most_labels) continue;
      for (const Side side : {Side::top, Side::bottom, Side::right, Side::left}) {
        if (add_tag(outline.label, edge_of(box, side).center(), outward_of(side))) break;
      }
    }
    stroke(by_kind[0], ink::outline, 1.2);
    stroke(by_kind[1], ink::outline, 1.2, true);
  }

  /// Returns the directions of north and east at a place on the screen.
  [[nodiscard]] std::optional<std::array<QPointF, 2>> bearings_at(QPointF place) const {
    const QPointF pixel = map_.to_data(place);
    const std::optional<SkyPosition> here = layers_.sky->sky_at({pixel.x(), pixel.y()});
    if (!here) return std::nullopt;
    const double step_deg = std::sqrt(layers_.sky->pixel_square_deg()) / 100;
    const SkyAxes axes = SkyAxes::turned(*here, 0, {});
    std::array<QPointF, 2> bearings;
    for (const bool is_east : {false, true}) {
      const auto ahead = layers_.sky->pixel_at(
          position_of(axes.offset_by(is_east ? -step_deg : 0, is_east ? 0 : step_deg)));
      if (!ahead) return std::nullopt;
      const QLineF step(place, map_.to_screen({ahead->x, ahead->y}));
      bearings.at(is_east ? 1 : 0) = (step.p2() - place) / step.length();
    }
    return bearings;
  }

  void paint_compass() {
    const double arm = 1.5 * metrics_.height();
    const double reach = arm + 1.4 * metrics_.height();
    // The compass moves into the upper right corner as far as its arms allow.
    const QPointF corner = map_.area.topRight() + QPointF(-10, 10);
    auto bearings = bearings_at(corner + QPointF(-reach, reach) / 2);
    if (!bearings) return;
    const QRectF spread =
        QPolygonF({{0, 0}, reach * (*bearings)[0], reach * (*bearings)[1]}).boundingRect();
    const QPointF hub = corner - spread.topRight();
    bearings = bearings_at(hub);
    if (!bearings || !map_.area.contains(spread.translated(hub).bottomLeft())) return;
    const QString names = layers_.sky->is_equatorial() ? "NE" : "bl";
    Strokes arrows;
    for (const int index : {0, 1}) {
      const QPointF along = bearings->at(index);
      const QPointF across(-along.y(), along.x());
      const QPointF tip = hub + arm * along;
      arrows.push_back(QPolygonF({hub, tip}));
      arrows.push_back(
          QPolygonF({tip - 5 * along - 2.5 * across, tip, tip - 5 * along + 2.5 * across}));
      add_tag(names.mid(index, 1), tip, along);
    }
    stroke(arrows, ink_for(arrows), 1.1);
  }

  void paint_ruler(const QLineF& ruler) {
    Strokes lines =
        map_.visible_parts({{{ruler.x1(), ruler.y1(), 0}, {ruler.x2(), ruler.y2(), 0}}});
    if (lines.empty() || ruler.length() == 0) return;
    const QLineF shown(lines[0].front(), lines[0].back());
    const QPointF across = QPointF(shown.dy(), -shown.dx()) / shown.length();
    for (const QPointF end : {map_.to_screen(ruler.p1()), map_.to_screen(ruler.p2())}) {
      if (map_.area.contains(end)) lines.push_back(QPolygonF({end - 4 * across, end + 4 * across}));
    }
    stroke(lines, ink::path, 1.4);
    const auto degrees = layers_.sky ? layers_.sky->separation_deg({ruler.x1(), ruler.y1()},
                                                                   {ruler.x2(), ruler.y2()})
                                     : std::nullopt;
    const QString text =
        degrees ? separation_text(*degrees) : QString::number(ruler.length(), 'f', 1) + " pixels";
    if (!add_tag(text, shown.center() + 3 * across, across))
      add_tag(text, shown.center() - 3 * across, -across);
  }

  QPainter& painter_;
  const PlotMap& map_;
  const MapLayers& layers_;
  QFontMetricsF metrics_;
  LabelRoom room_;
  std::vector<std::pair<QString, QPointF>> grid_labels_;
  std::vector<std::pair<QString, QRectF>> tags_;
};

}  // namespace

void paint_layers(QPainter& painter, const PlotMap& map, const MapLayers& layers) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setBrush(Qt::NoBrush);
  LayerPainter(painter, map, layers).paint();
  painter.restore();
}

}  // namespace teravox::figures
