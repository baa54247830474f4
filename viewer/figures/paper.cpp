#include "viewer/figures/paper.hpp"

#include <algorithm>
#include <cmath>

#include "viewer/figures/plot_frame.hpp"

namespace teravox::figures {
namespace {

constexpr double page_border = 3;

QFont paper_font() {
  QFont font("DejaVu Sans");
  font.setStyleHint(QFont::SansSerif);
  // Labels are then twelve units high.
  font.setPixelSize(14);
  // Text must scale with the page, and keep its own letters where a PDF is searched.
  font.setHintingPreference(QFont::PreferNoHinting);
  font.setStyleStrategy(QFont::StyleStrategy(QFont::PreferNoShaping | QFont::NoSubpixelAntialias));
  return font;
}

Figure on_paper(QSizeF size, const Painting& paint) {
  return {size, [paint](QPainter& painter, const QRectF& page) {
            painter.fillRect(page.adjusted(-2, -2, 2, 2), Qt::white);
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setFont(paper_font());
            painter.setPen(Qt::black);
            paint(painter, page);
          }};
}

QRectF within_border(QSizeF size) {
  return QRectF({}, size).adjusted(page_border, page_border, -page_border, -page_border);
}

/// Where the maps of a grid lie.
struct GridLayout {
  static constexpr double gap = 5;

  QPointF corner;
  QSizeF panel;
  int columns;

  [[nodiscard]] QRectF area(int index) const {
    const int row = index / columns;
    return {corner + QPointF(index % columns * (panel.width() + gap), row * (panel.height() + gap)),
            panel};
  }
};

}  // namespace

Figure plot_figure(const PlotScene& scene, Interval x, Interval y, double width) {
  const auto map_for = [=](double height) {
    return lay_out(scene, within_border({width, height}), paper_font(), x, y, Theme::paper());
  };
  const QFont font = label_font(paper_font());
  const double around = title_height(scene.title, font, width - 2 * page_border, Theme::paper()) +
                        PlotFrame::bottom_margin(QFontMetricsF(font)) + 2 * page_border;
  double height = around + 0.56 * width;
  if (scene.has_square_pixels) height = around + map_for(around + 1.1 * width).area.height();
  PlotMap map = map_for(height);
  // Even a flat map needs room for its upright titles.
  constexpr double lowest_page = 150;
  if (height < lowest_page) map.area.translate(0, (lowest_page - height) / 3);
  const QSizeF size(width, std::max(height, lowest_page));
  return on_paper(size, [=](QPainter& painter, const QRectF& /*page*/) {
    paint_plot(painter, within_border(size), scene, map);
  });
}

Figure grid_figure(const std::vector<PlotScene>& maps, int columns, double width) {
  constexpr double bar_gap = 9;
  const PlotScene& first = maps.front();
  const QFont font = label_font(paper_font());
  const QFontMetricsF metrics(font);
  const int rows = (static_cast<int>(maps.size()) + columns - 1) / columns;
  const double top = page_border + title_height(first.title, font, width - 6, Theme::paper());
  const double right = width - page_border - first.colour_bar->width(metrics) - bar_gap;
  const auto layout_from = [&](double left) {
    const QSizeF room((right - left + GridLayout::gap) / columns - GridLayout::gap,
                      std::max(1.3 * width / rows, width / columns));
    return GridLayout{{left, top},
                      QSizeF(first.x.range.length(), first.y.range.length())
                          .scaled(room, Qt::KeepAspectRatio)
                          .expandedTo({8, 8}),
                      columns};
  };
  const auto map_at = [x = first.x.range, y = first.y.range](const QRectF& area) {
    return PlotMap{area, x, y, Theme::paper()};
  };
  GridLayout layout = layout_from(40);
  for (int attempt = 0; attempt < 3; ++attempt) {
    const double left =
        page_border + PlotFrame(first, map_at(layout.area(0)), metrics).left_margin();
    if (left > layout.corner.x()) layout = layout_from(left);
  }
  const QRectF all = layout.area(0) | layout.area(rows * columns - 1);
  const QSizeF size(width, std::max(150.0, all.bottom() + PlotFrame::bottom_margin(metrics) + 3));
  return on_paper(size, [=](QPainter& painter, const QRectF& /*page*/) {
    const QRectF bounds = within_border(size);
    painter.setFont(font);
    for (int index = 0; index < std::ssize(maps); ++index)
      paint_inside(painter, maps[index], map_at(layout.area(index)));
    for (int index = 0; index < std::ssize(maps); ++index) {
      const PlotFrame frame(maps[index], map_at(layout.area(index)), metrics);
      frame.paint_ticks(painter);
      // As is usual, only the lower left map has its coordinates written out.
      if (index == (rows - 1) * columns) frame.paint_labels(painter, bounds);
    }
    maps.front().colour_bar->paint(painter, all.topRight() + QPointF(bar_gap, 0),
                                   std::max(all.height(), 70.0), bounds);
    paint_title(painter, maps.front().title, bounds, all.topLeft(), Theme::paper());
  });
}

Figure centred_on_page(const Figure& figure, QSizeF shape) {
  return on_paper(shape.scaled(figure.size, Qt::KeepAspectRatioByExpanding),
                  [figure](QPainter& painter, const QRectF& page) {
                    const QRectF own({}, figure.size);
                    painter.translate(page.center() - own.center());
                    figure.paint(painter, own);
                  });
}

Figure volume_figure(const VolumeScene& scene, QSizeF size) {
  return on_paper(size, [scene](QPainter& painter, const QRectF& page) {
    painter.setFont(label_font(painter.font()));
    paint_volume(painter, page, scene, Theme::paper());
  });
}

}  // namespace teravox::figures
