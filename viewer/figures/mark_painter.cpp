#include "viewer/figures/mark_painter.hpp"

#include <cmath>
#include <set>

#include "viewer/figures/plot_content.hpp"

namespace teravox::figures {
namespace {

/// A picture has a mark for at most this much of its area, and a label for the next.
constexpr double area_per_mark = 40 * 40;
constexpr double area_per_label = 95 * 95;
constexpr std::size_t most_chosen_marks = 2000;

struct PlacedMark {
  const Mark* mark;
  QRectF frame;
};

/// Keeps the chosen marks, and of the others the first in each square of a grid. The squares grow
/// until few enough are left, so a lone mark stays when a crowd is thinned.
std::vector<PlacedMark> thinned(std::vector<PlacedMark> marks, std::size_t most) {
  const auto others = std::ranges::stable_partition(
      marks, [](const PlacedMark& one) { return one.mark->is_chosen; });
  const auto chosen = std::min(marks.size() - others.size(), most_chosen_marks);
  for (double side = 12; marks.size() > chosen + most;) {
    std::set<std::pair<long, long>> taken;
    const auto is_second = [&](const PlacedMark& one) {
      const QPointF square = one.frame.center() / side;
      return !taken.emplace(std::lround(square.x()), std::lround(square.y())).second;
    };
    marks.erase(
        std::remove_if(marks.begin() + static_cast<std::ptrdiff_t>(chosen), marks.end(), is_second),
        marks.end());
    side *= 1.3;
  }
  return marks;
}

/// Whole rectangles would hide the picture where they overlap.
void paint_corners(QPainter& painter, const QRectF& frame) {
  const double arm = std::min({7.0, frame.width() / 2, frame.height() / 2});
  for (const auto& [x, inward] : {std::pair(frame.left(), arm), std::pair(frame.right(), -arm)}) {
    for (const auto& [y, down] : {std::pair(frame.top(), arm), std::pair(frame.bottom(), -arm)})
      painter.drawPolyline(QPolygonF({{x + inward, y}, {x, y}, {x, y + down}}));
  }
}

void paint_mark(QPainter& painter, const PlacedMark& placed, QColor colour, bool is_crowded) {
  const bool is_chosen = placed.mark->is_chosen;
  if (is_crowded && !is_chosen) colour.setAlpha(170);
  painter.setPen(QPen(is_chosen ? QColor(Qt::white) : colour, is_chosen ? 2 : 1));
  if (!placed.mark->extent.empty())
    return is_chosen ? painter.drawRect(placed.frame) : paint_corners(painter, placed.frame);
  const double arm = is_crowded && !is_chosen ? 3 : 5;
  painter.drawPolygon(
      QPolygonF({{arm, 0}, {0, arm}, {-arm, 0}, {0, -arm}}).translated(placed.frame.center()));
}

void paint_mark_label(QPainter& painter, const PlacedMark& placed, LabelRoom& room) {
  const QFontMetricsF metrics(painter.font());
  const QSizeF size(metrics.horizontalAdvance(placed.mark->label), metrics.ascent());
  const QRectF& frame = placed.frame;
  for (const QPointF corner :
       {frame.topLeft() - QPointF(0, size.height() + 4), frame.topRight() + QPointF(5, 0),
        frame.bottomLeft() + QPointF(0, 4), frame.topLeft() - QPointF(size.width() + 5, 0)}) {
    if (!room.claim({corner, size})) continue;
    return painter.drawText(corner + QPointF(0, size.height() - 1), placed.mark->label);
  }
}

}  // namespace

void paint_mark_sets(QPainter& painter, const QRectF& bounds, const Marks& marks, LabelRoom& room,
                     const std::function<std::optional<QRectF>(const Mark&)>& place_of) {
  const double area = bounds.width() * bounds.height();
  const QFontMetricsF metrics(painter.font());
  double note_bottom = bounds.bottom() - 2;
  painter.save();
  painter.setBrush(Qt::NoBrush);
  painter.setRenderHint(QPainter::Antialiasing, false);
  for (const auto& [set, colour, name] : {std::tuple(&marks.sources, ink::source, "sources"),
                                          std::tuple(&marks.catalogue, ink::catalogue, "rows")}) {
    std::vector<PlacedMark> seen;
    for (const Mark& mark : *set) {
      const std::optional<QRectF> place = place_of(mark);
      if (place && place->adjusted(-2, -2, 2, 2).intersects(bounds))
        seen.push_back({&mark, place->adjusted(-2, -2, 2, 2)});
    }
    const std::vector<PlacedMark> drawn =
        thinned(seen, 12 + static_cast<std::size_t>(area / area_per_mark));
    const bool is_crowded = static_cast<double>(seen.size()) > 3 + area / area_per_label;
    for (const PlacedMark& placed : drawn) paint_mark(painter, placed, colour, is_crowded);
    painter.setPen(colour);
    if (drawn.size() < seen.size()) {
      const QString note =
          QString("%1 of %2 %3; zoom in")
              .arg(count_label(std::ssize(drawn)), count_label(std::ssize(seen)), name);
      QRectF box(0, 0, metrics.horizontalAdvance(note) + 6, metrics.height());
      box.moveBottomRight({bounds.right() - 2, note_bottom});
      note_bottom = box.top() - 1;
      room.claim(box);
      painter.fillRect(box, QColor(0, 0, 0, 200));
      paint_centred(painter, note, box.center());
    }
    for (int labels = 0; const PlacedMark& placed : drawn) {
      if (!is_crowded || (placed.mark->is_chosen && labels++ < 20))
        paint_mark_label(painter, placed, room);
    }
  }
  painter.restore();
}

}  // namespace teravox::figures
