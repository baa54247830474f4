#include "viewer/figures/orders.hpp"

#include <QFontDatabase>
#include <QGuiApplication>

#include "common/protocol/boxes.hpp"
#include "common/protocol/framing.hpp"
#include "viewer/connection/piped_program.hpp"
#include "viewer/drawing/page.hpp"
#include "viewer/figures/curve_scenes.hpp"
#include "viewer/figures/ordered_images.hpp"
#include "viewer/figures/paper.hpp"

namespace teravox::figures {
namespace {

using wire::FigureOrder;

/// Returns the user's title, or else the cube's object followed by a detail.
QString title_for(const FigureOrder& order, const QString& detail) {
  if (order.has_title()) return shown(order.title());
  QStringList parts{shown(order.header().object()), detail};
  parts.removeAll("");
  return parts.join("  ·  ");
}

Figure rendering_figure(const FigureOrder& order, const SharedFacts& facts) {
  const FigureOrder::Frame& given = order.frame();
  // The reply has what the request left to the service, and the pixels are decoded.
  wire::RenderRequest request = given.request();
  *request.mutable_camera() = given.reply().camera();
  request.mutable_cube()->clear_box();
  request.set_encoding(wire::RenderRequest::RAW);
  const Frame frame(request, given.reply(), box_in(order.header().selected()));
  VolumeScene scene{
      frame, facts, facts->settled_type(""),
      title_for(order, frame.is_clipped ? QString("above %1σ").arg(frame.threshold) : "")};
  const double width = page::rendering_width(order.width_mm(), given.width());
  const double unit = width / static_cast<double>(given.width());
  const QSizeF size(width, unit * static_cast<double>(given.height()));
  const QSizeF picture = unit * QSizeF(frame.image.size());
  // The room that the frame leaves is shared out as the margins are.
  const page::Margins margins;
  const QPointF corner(
      (size.width() - picture.width()) * margins.left / (margins.left + margins.right),
      (size.height() - picture.height()) * margins.top / (margins.top + margins.bottom));
  scene.picture = QRectF(unit * QPointF((corner / unit).toPoint()), picture);
  return volume_figure(scene, size);
}

std::vector<PlotScene> scenes_for(const FigureOrder& order, const SharedFacts& facts,
                                  wire::DrawnFigure& drawn) {
  if (order.has_histogram()) return {histogram_scene(order.histogram())};
  if (!order.has_spectrum()) return image_scenes(order, facts, drawn);
  const wire::SpectrumReply& reply = order.spectrum().reply();
  return {curve_scene(spectrum_curve(order.spectrum().request(), reply, *facts), facts,
                      reply.frame().type())};
}

Figure figure_for(const FigureOrder& order, wire::DrawnFigure& drawn) {
  const auto facts = std::make_shared<const CubeFacts>(order.header());
  if (order.has_frame()) return rendering_figure(order, facts);
  std::vector<PlotScene> scenes = scenes_for(order, facts, drawn);
  PlotScene& first = scenes.front();
  first.title = title_for(order, first.title);
  const double width = order.width_mm() * page::units_per_mm;
  if (scenes.size() > 1) return grid_figure(scenes, static_cast<int>(order.columns()), width);
  return plot_figure(first, first.x.range, first.y.range, width);
}

}  // namespace

wire::DrawnFigure draw(const FigureOrder& order) {
  wire::DrawnFigure drawn;
  try {
    if (QFontDatabase::families().empty())
      throw Error("cannot draw figures: no font is installed; install DejaVu Sans");
    const Figure figure = figure_for(order, drawn);
    const QSize pixels = order.has_frame() ? QSize(static_cast<int>(order.frame().width()),
                                                   static_cast<int>(order.frame().height()))
                                           : figure.pixels(order.dpi());
    if (pixels.height() > 2 * page::longest_side_pixels)
      throw Error("the figure would be too high; give more --columns, or a lower --dpi");
    drawn.set_width_mm(figure.size.width() / page::units_per_mm);
    drawn.set_height_mm(figure.size.height() / page::units_per_mm);
    drawn.set_content(encoded(figure, order.format(), pixels));
  } catch (...) {
    drawn.set_failure(current_error().what());
  }
  return drawn;
}

void serve_orders(const std::string& version) {
  if (version != software_version())
    throw Error("this is " + software_version() + ", and cannot draw for " + version);
  // A figure must not depend on the desktop of whoever makes it.
  for (const char* name : {"QT_QPA_PLATFORMTHEME", "QT_SCALE_FACTOR", "QT_FONT_DPI", "DISPLAY"})
    qunsetenv(name);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_LOGGING_RULES", "*.warning=false");
  int no_arguments = 0;
  const QGuiApplication application(no_arguments, nullptr);
  wire::FigureOrder order;
  for (std::string bytes; receive_with_length(STDIN_FILENO, bytes);) {
    if (!order.ParseFromString(bytes)) throw Error("the order for a figure is damaged");
    if (!send_with_length(STDIN_FILENO, draw(order).SerializeAsString())) return;
  }
}

}  // namespace teravox::figures
