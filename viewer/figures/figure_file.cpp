#include "viewer/figures/figure_file.hpp"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/host/output_file.hpp"

namespace teravox::figures {

namespace {

bool has_extension(const std::string& path, const char* extension) {
  return upper_case(path).ends_with(extension);
}

}  // namespace

void check_figure_name(const std::string& path) {
  if (has_extension(path, ".PNG") || has_extension(path, ".PDF") || has_extension(path, ".SVG"))
    return;
  throw Error("cannot tell a format from '" + path + "'; end the name with .png, .pdf or .svg",
              Fault::usage);
}

void write_figure(const std::string& path, bool overwrite, QSize pixels, QSizeF layout,
                  const std::function<void(QPainter&, const QRectF&)>& paint) {
  check_figure_name(path);
  OutputFile file(path, overwrite);
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  const auto paint_on = [&](QPaintDevice& device, QSizeF size) {
    QPainter painter(&device);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    painter.scale(size.width() / layout.width(), size.height() / layout.height());
    paint(painter, {{}, layout});
  };
  if (has_extension(path, ".PDF")) {
    QPdfWriter pdf(&bytes);
    pdf.setCreator("Teravox");
    pdf.setResolution(72);
    pdf.setPageLayout(QPageLayout(QPageSize(layout, QPageSize::Point, "", QPageSize::ExactMatch),
                                  QPageLayout::Portrait, {}));
    paint_on(pdf, layout);
  } else if (has_extension(path, ".SVG")) {
    QSvgGenerator svg;
    svg.setOutputDevice(&bytes);
    svg.setTitle("Teravox");
    svg.setDescription("");
    svg.setSize(pixels);
    svg.setViewBox(QRect({}, pixels));
    paint_on(svg, pixels);
  } else {
    QImage image(pixels, QImage::Format_RGB32);
    if (!image.isNull()) paint_on(image, pixels);
    if (!image.save(&bytes, "PNG", 70))
      throw Error(path + ": there is not enough memory for the picture; choose a smaller size");
  }
  file.write({bytes.data().constData(), static_cast<std::size_t>(bytes.data().size())});
  file.commit();
}

}  // namespace teravox::figures
