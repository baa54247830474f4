#include "viewer/gui/panels/transfer_editor.hpp"

#include <QColorDialog>
#include <QKeyEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/protocol/colour_points.hpp"
#include "viewer/figures/plot_content.hpp"
#include "viewer/gui/panels/plot.hpp"

namespace teravox::gui {
namespace {

/// The axis is linear within this many sigma of the noise, and logarithmic far beyond, so that it
/// shows both the noise and a peak of thousands of sigma.
constexpr double linear_sigmas = 3;
constexpr double grab_pixels = 9;

/// The count below a value, with each bin's share spread evenly through it.
double count_below(const wire::HistogramReply& histogram, const std::vector<double>& totals,
                   double value) {
  const int bins = histogram.counts_size();
  const double place =
      std::clamp(Interval{histogram.edges(0), histogram.edges(bins)}.fraction_at(value), 0.0, 1.0) *
      bins;
  const int bin = std::min(static_cast<int>(place), bins - 1);
  return std::lerp(totals[bin], totals[bin + 1], place - bin);
}

}  // namespace

TransferEditor::TransferEditor(Workspace& workspace)
    : Plot("transfer_editor", "The histogram appears here."), workspace_(workspace) {
  setMinimumHeight(170);
  keep_zoom_on_double_click();
  watch(workspace.levels.histogram_feed());
  addAction("Remove the selected point", this, &TransferEditor::remove_point);
  connect(&workspace.session, &Session::changed, this, &TransferEditor::refresh);
  connect(&workspace.levels, &Levels::arrived, this, &TransferEditor::refresh);
  connect(&workspace.frames, &FrameFeed::arrived, this, &TransferEditor::refresh);
  connect(this, &Plot::pressed, this, &TransferEditor::take_hold);
  connect(this, &Plot::dragged, this, &TransferEditor::drag);
  connect(this, &Plot::double_clicked, this, &TransferEditor::add_or_recolour);
}

void TransferEditor::edit_slices(bool slices) {
  edits_slices_ = slices;
  grabbed_ = -1;
  refresh();
}

std::optional<Scale> TransferEditor::scale() const {
  if (edits_slices_) return workspace_.levels.slice_scale();
  const ViewState& state = workspace_.session.state();
  const std::optional<Frame>& frame = workspace_.frames.frame();
  std::optional<Scale> known = state.look().scale;
  if (!known && frame && frame->is_clipped == state.clip.is_on) known = frame->scale();
  return known;
}

TransferFunction TransferEditor::function() const {
  const ViewState& state = workspace_.session.state();
  const std::optional<Frame>& frame = workspace_.frames.frame();
  if (edits_slices_ || state.mode != RenderMode::colour) return {};
  if (!state.look().function.empty() || !frame || frame->is_clipped != state.clip.is_on)
    return state.look().function;
  return function_in(frame->display);
}

void TransferEditor::set_scale(const std::optional<Scale>& scale, Pace pace) {
  workspace_.session.edit(
      [&](ViewState& state) {
        if (edits_slices_) {
          state.slice_scale = scale;
        } else {
          state.look() = {scale, {}};
        }
      },
      pace);
}

double TransferEditor::in_own_unit(double value) const {
  const Levels::Noise noise = workspace_.levels.noise().value_or(Levels::Noise{});
  return is_in_sigma() ? (value - noise.center) / noise.sigma : value;
}

Levels::Noise TransferEditor::own_noise() const {
  const Levels::Noise noise = workspace_.levels.noise().value_or(Levels::Noise{});
  return is_in_sigma() ? Levels::Noise{0, 1, in_own_unit(noise.min), in_own_unit(noise.max)}
                       : noise;
}

QPointF TransferEditor::place_of(double value, double opacity) const {
  const Levels::Noise noise = own_noise();
  return {std::asinh((value - noise.center) / (linear_sigmas * noise.sigma)), std::sqrt(opacity)};
}

double TransferEditor::value_at(double place) const {
  const Levels::Noise noise = own_noise();
  return noise.center + linear_sigmas * noise.sigma * std::sinh(place);
}

void TransferEditor::refresh() {
  if (!workspace_.levels.noise() || workspace_.levels.histogram() == nullptr)
    return set_scene(std::nullopt);
  const Levels::Noise noise = own_noise();
  const double low = place_of(std::min(noise.min, noise.center - noise.sigma), 0).x();
  const double high = place_of(std::max(noise.max, noise.center + noise.sigma), 0).x();
  // Local noise can be lower than the whole cube's, so a significance can pass the histogram's end.
  const Interval range{low - 0.03 * (high - low),
                       high + (is_in_sigma() ? 0.25 : 0.05) * (high - low)};
  const QString unit = unit_label(shown(workspace_.levels.histogram()->unit()));
  const bool has_points = !function().empty();
  const Reading height = [has_points](double place) {
    return has_points ? place * std::abs(place) : place;
  };
  PlotScene scene{{is_in_sigma() ? "σ (histogram: of the whole cube's noise)"
                                 : "Value" + (unit.isEmpty() ? "" : " (" + unit + ')'),
                   range, [this](double place) { return value_at(place); }, TickStyle::uneven},
                  {has_points ? "Opacity" : "Brightness",
                   {-0.04, 1.04},
                   height,
                   has_points ? TickStyle::uneven : TickStyle::decimal},
                  [this](QPainter& painter, const PlotMap& map) {
                    paint_histogram(painter, map);
                    paint_look(painter, map);
                  },
                  "Log histogram, and Gaussian noise"};
  scene.zooms_y = false;
  set_scene(std::move(scene));
}

void TransferEditor::paint_histogram(QPainter& painter, const PlotMap& map) const {
  const wire::HistogramReply& histogram = *workspace_.levels.histogram();
  const Levels::Noise noise = workspace_.levels.noise().value_or(Levels::Noise{});
  std::vector<double> totals{0};
  for (const Index count : histogram.counts())
    totals.push_back(totals.back() + static_cast<double>(count));
  // Voxels per tenth of a sigma, of the cube and of pure noise, in columns of two pixels.
  const int columns = std::max(1, static_cast<int>(map.area.width() / 2));
  const auto sigmas_at = [&](double column) {
    return linear_sigmas * std::sinh(map.x.at(column / columns));
  };
  const auto gaussian = [&](double sigmas) {
    return 0.1 * totals.back() * std::exp(-sigmas * sigmas / 2) / std::sqrt(2 * std::numbers::pi);
  };
  const Interval decades{-2, std::log10(std::max(10.0, 4 * gaussian(0)))};
  const auto height_of = [&](double density) {
    return std::max(-0.1, decades.fraction_at(std::log10(density + 1e-9)));
  };
  QColor fill = painter.pen().color();
  fill.setAlpha(70);
  QPolygonF curve;
  for (int column = 0; column < columns; ++column) {
    const Interval sigmas{sigmas_at(column), sigmas_at(column + 1)};
    const double count = count_below(histogram, totals, noise.center + sigmas.to * noise.sigma) -
                         count_below(histogram, totals, noise.center + sigmas.from * noise.sigma);
    const QPointF top =
        map.to_screen({map.x.at(1.0 * column / columns), height_of(0.1 * count / sigmas.length())});
    painter.fillRect(QRectF(top, map.to_screen({map.x.at((column + 1.0) / columns), map.y.from})),
                     fill);
    curve << map.to_screen(
        {map.x.at((column + 0.5) / columns), height_of(gaussian(sigmas.at(0.5)))});
  }
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(ink::noise, 1.3, Qt::DashLine));
  painter.drawPolyline(curve);
  painter.restore();
}

void TransferEditor::paint_look(QPainter& painter, const PlotMap& map) const {
  const TransferFunction points = function();
  const std::optional<Scale> range = scale();
  if (points.empty() && !range) return;
  const QColor text = painter.pen().color();
  const ColourMap colours(workspace_.session.state().colour_map);
  painter.setRenderHint(QPainter::Antialiasing);
  QPointF before;
  constexpr int steps = 160;
  for (int step = 0; step <= steps; ++step) {
    const double part = 1.0 * step / steps;
    TransferPoint point{0, colours.at(part), part * part};
    if (!points.empty()) point = point_at(points, value_at(map.x.at(part)));
    if (points.empty() && range)
      point.value = std::lerp(range->low, range->high, unstretched(range->stretch, part));
    const QPointF here = map.to_screen(place_of(point.value, point.opacity));
    painter.setPen(QPen(to_colour(point.colour), 3, Qt::SolidLine, Qt::RoundCap));
    if (step > 0) painter.drawLine(before, here);
    before = here;
  }
  if (points.empty() && range) {
    for (const double end : {range->low, range->high})
      paint_upright_line(painter, map, place_of(end, 0).x(), QPen(ink::path, 2));
  }
  for (int index = 0; index < std::ssize(points); ++index) {
    painter.setPen(QPen(index == grabbed_ ? ink::crosshair : text, 1.5));
    painter.setBrush(to_colour(points[index].colour));
    painter.drawEllipse(map.to_screen(place_of(points[index].value, points[index].opacity)), 5, 5);
  }
}

int TransferEditor::point_near(QPointF place) const {
  const TransferFunction points = function();
  const PlotMap now = map();
  int nearest = -1;
  double least = grab_pixels;
  for (int index = 0; index < std::ssize(points); ++index) {
    const double distance =
        QLineF(now.to_screen(place),
               now.to_screen(place_of(points[index].value, points[index].opacity)))
            .length();
    if (distance < least) nearest = index;
    least = std::min(least, distance);
  }
  return nearest;
}

void TransferEditor::take_hold(QPointF place) {
  grabbed_ = point_near(place);
  if (const auto range = scale(); range && function().empty())
    grabbed_ = 2 * place.x() < place_of(range->low, 0).x() + place_of(range->high, 0).x() ? 0 : 1;
  update();
}

void TransferEditor::drag(QPointF place) {
  if (grabbed_ < 0) return;
  const double value = value_at(std::clamp(place.x(), map().x.from, map().x.to));
  if (grabbed_ < std::ssize(function())) {
    edit_points(
        [&](TransferFunction& points) {
          const auto point = points.begin() + grabbed_;
          point->value = std::clamp(value, grabbed_ > 0 ? (point - 1)->value : -HUGE_VAL,
                                    point + 1 < points.end() ? (point + 1)->value : HUGE_VAL);
          point->opacity = std::pow(std::clamp(place.y(), 0.0, 1.0), 2);
        },
        Pace::live);
  } else if (std::optional<Scale> range = scale()) {
    (grabbed_ == 0 ? range->low : range->high) = value;
    if (range->low < range->high) set_scale(range, Pace::live);
  }
}

void TransferEditor::add_or_recolour(QPointF place) {
  const TransferFunction before = function();
  if (before.empty()) return zoom_out();
  if (const int index = point_near(place); index >= 0) {
    const QColor chosen =
        QColorDialog::getColor(to_colour(before[index].colour), this, "Colour of the point");
    if (!chosen.isValid() || std::ssize(function()) <= index) return;
    return edit_points([&](TransferFunction& points) {
      points[index].colour = {chosen.redF(), chosen.greenF(), chosen.blueF()};
    });
  }
  TransferPoint added = point_at(before, value_at(place.x()));
  added.opacity = std::pow(std::clamp(place.y(), 0.0, 1.0), 2);
  edit_points([&](TransferFunction& points) {
    const auto where = points.insert(
        std::ranges::upper_bound(points, added.value, {}, &TransferPoint::value), added);
    grabbed_ = static_cast<int>(where - points.begin());
  });
}

void TransferEditor::edit_points(const std::function<void(TransferFunction&)>& change, Pace pace) {
  Look look{scale(), function()};
  change(look.function);
  workspace_.session.edit([&](ViewState& state) { state.look() = look; }, pace);
}

void TransferEditor::remove_point() {
  if (grabbed_ < 0 || grabbed_ >= std::ssize(function()) || function().size() <= 2) return;
  edit_points([this](TransferFunction& points) {
    points.erase(points.begin() + std::exchange(grabbed_, -1));
  });
}

void TransferEditor::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Delete || event->key() == Qt::Key_Backspace) return remove_point();
  Plot::keyPressEvent(event);
}

}  // namespace teravox::gui
