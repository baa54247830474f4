#include "viewer/figures/figure_file.hpp"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/host/output_file.hpp"
#include "viewer/drawing/page.hpp"

namespace teravox::figures {
namespace {

using wire::FigureOrder;

FigureOrder::Format format_of(const std::string& path) {
  const std::string name = upper_case(path);
  if (name.ends_with(".PNG")) return FigureOrder::PNG;
  if (name.ends_with(".PDF")) return FigureOrder::PDF;
  if (name.ends_with(".SVG")) return FigureOrder::SVG;
  throw Error("cannot tell a format from '" + path + "'; end the name with .png, .pdf or .svg",
              Fault::usage);
}

/// One scale serves both directions, so that rounding the device's size distorts nothing.
void paint_on(QPaintDevice& device, double width, const Figure& figure) {
  QPainter painter(&device);
  painter.setRenderHint(QPainter::LosslessImageRendering);
  painter.scale(width / figure.size.width(), width / figure.size.width());
  figure.paint(painter, {{}, figure.size});
}

QImage painted(const Figure& figure, QSize pixels) {
  QImage image(pixels, QImage::Format_RGB32);
  if (image.isNull())
    throw Error("there is not enough memory for the picture; choose a smaller size");
  image.fill(Qt::white);
  paint_on(image, pixels.width(), figure);
  return image;
}

std::string rgb_of(const QImage& image) {
  const QImage packed = image.convertToFormat(QImage::Format_RGB888);
  std::string bytes;
  for (int row = packed.height() - 1; row >= 0; --row)
    bytes.append(reinterpret_cast<const char*>(packed.constScanLine(row)),
                 std::size_t{3} * packed.width());
  return bytes;
}

}  // namespace

QSize Figure::pixels(double dpi) const { return (size * dpi / page::units_per_inch).toSize(); }

void check_figure_name(const std::string& path) { static_cast<void>(format_of(path)); }

std::string encoded(const Figure& figure, FigureOrder::Format format, QSize pixels) {
  if (format == FigureOrder::RGB) return rgb_of(painted(figure, pixels));
  const double dpi = pixels.width() * page::units_per_inch / figure.size.width();
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  if (format == FigureOrder::PDF) {
    // A PDF is measured in whole points.
    const QSize points = figure.pixels(72);
    QPdfWriter pdf(&bytes);
    pdf.setCreator("Teravox");
    pdf.setResolution(72);
    pdf.setPageLayout(
        QPageLayout(QPageSize(points, "", QPageSize::ExactMatch), QPageLayout::Portrait, {}));
    paint_on(pdf, points.width(), figure);
  } else if (format == FigureOrder::SVG) {
    QSvgGenerator svg;
    svg.setOutputDevice(&bytes);
    svg.setTitle("Teravox");
    svg.setDescription("");
    svg.setResolution(static_cast<int>(std::lround(dpi)));
    svg.setSize(pixels);
    svg.setViewBox(QRect({}, pixels));
    paint_on(svg, pixels.width(), figure);
  } else {
    QImage image = painted(figure, pixels);
    const auto per_metre = static_cast<int>(std::lround(1000 * dpi / page::mm_per_inch));
    image.setDotsPerMeterX(per_metre);
    image.setDotsPerMeterY(per_metre);
    if (!image.save(&bytes, "PNG", 70)) throw Error("the picture cannot be encoded as a PNG");
  }
  return bytes.data().toStdString();
}

void write_figure(const std::string& path, bool overwrite, const Figure& figure, QSize pixels) {
  const FigureOrder::Format format = format_of(path);
  OutputFile file(path, overwrite);
  file.write(encoded(figure, format, pixels));
  file.commit();
}

}  // namespace teravox::figures
