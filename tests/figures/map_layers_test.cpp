// The layers of a map, in many windows of awkward skies.

#include <gtest/gtest.h>

#include <QPaintEngine>
#include <QPainter>
#include <cmath>
#include <random>

#include "common/protocol/boxes.hpp"
#include "tests/figures/offscreen.hpp"
#include "viewer/figures/contours.hpp"
#include "viewer/figures/graticule.hpp"
#include "viewer/figures/outlines.hpp"
#include "viewer/figures/scenes.hpp"
#include "viewer/figures/sky_labels.hpp"

namespace teravox::figures {
namespace {

struct Sky {
  std::string projection;
  SkyPosition centre;
  double pixel_deg;
  double turn_deg = 0;
};

const std::vector<Sky> skies{{"SIN", {187.5, -0.01}, 0.001}, {"TAN", {0.05, 30}, 0.01, 35},
                             {"TAN", {40, -60}, 1e-6, 100},  {"TAN", {300, 88.5}, 0.05},
                             {"ZEA", {0, -90}, 0.3},         {"AIT", {0, 0}, 1.7}};

/// An image of 200 by 100 pixels.
SharedFacts facts_of(const Sky& sky) {
  HeaderCards cards;
  cards.set_integer("WCSAXES", 3);
  const double turn = sky.turn_deg * radians_per_degree;
  cards.set_text("CTYPE1", "RA---" + sky.projection);
  cards.set_text("CTYPE2", "DEC--" + sky.projection);
  for (const auto& [key, value] : {std::pair("CRVAL1", sky.centre.longitude_deg),
                                   {"CRVAL2", sky.centre.latitude_deg},
                                   {"CRPIX1", 100.5},
                                   {"CRPIX2", 50.5},
                                   {"CDELT1", -sky.pixel_deg},
                                   {"CDELT2", sky.pixel_deg},
                                   {"PC1_1", std::cos(turn)},
                                   {"PC1_2", -std::sin(turn)},
                                   {"PC2_1", std::sin(turn)},
                                   {"PC2_2", std::cos(turn)}})
    cards.set_number(key, value);
  wire::HeaderReply header;
  *header.mutable_box() = to_wire(Box{{}, {200, 100, 1}});
  header.set_wcs_cards(cards.bytes());
  for (const double angle : {6 * sky.pixel_deg, 4 * sky.pixel_deg, 20.0}) header.add_beams(angle);
  return std::make_shared<CubeFacts>(header);
}

/// The first window is the whole image.
std::vector<std::pair<Interval, Interval>> windows() {
  std::vector<std::pair<Interval, Interval>> all{{faces_of({0, 200}), faces_of({0, 100})}};
  std::mt19937 random(1);  // NOLINT(*-msc*): the test must repeat.
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  while (all.size() < 12) {
    const double side = std::pow(10, between(-0.5, 1.8));
    const QPointF middle(between(70, 130), between(35, 65));
    all.push_back(
        {{middle.x() - side, middle.x() + side}, {middle.y() - side / 2, middle.y() + side / 2}});
  }
  return all;
}

/// A device that keeps only where text was drawn.
class TextRecorder : public QPaintDevice, public QPaintEngine {
 public:
  TextRecorder() : QPaintEngine(AllFeatures) {}

  std::vector<std::pair<QString, QRectF>> texts;

  bool begin(QPaintDevice* /*device*/) override { return true; }
  bool end() override { return true; }
  void updateState(const QPaintEngineState& /*state*/) override {}
  void drawPixmap(const QRectF& /*to*/, const QPixmap& /*pixmap*/,
                  const QRectF& /*from*/) override {}
  void drawPath(const QPainterPath& /*path*/) override {}
  void drawPolygon(const QPointF* /*points*/, int /*count*/, PolygonDrawMode /*mode*/) override {}
  void drawTextItem(const QPointF& start, const QTextItem& item) override {
    const double height = QFontMetricsF(item.font()).capHeight();
    texts.emplace_back(item.text(), painter()->transform().mapRect(QRectF(
                                        start.x(), start.y() - height, item.width(), height)));
  }
  [[nodiscard]] Type type() const override { return User; }
  [[nodiscard]] QPaintEngine* paintEngine() const override {
    return const_cast<TextRecorder*>(this);
  }
  [[nodiscard]] int metric(PaintDeviceMetric which) const override {
    if (which == PdmDevicePixelRatioScaled) return static_cast<int>(devicePixelRatioFScale());
    return which == PdmDevicePixelRatio ? 1 : 96;
  }
};

TEST(Graticule, TicksAndLinesLieAtTheirCoordinates) {
  for (const Sky& sky : skies) {
    const SharedFacts facts = facts_of(sky);
    for (const auto& [x, y] : windows()) {
      const PlotMap map{{50, 20, 400, 200}, x, y};
      const Graticule grid(*facts->wcs(), map, 14);
      for (const auto coordinate : {Graticule::longitude, Graticule::latitude}) {
        const std::vector<QPolygonF> lines = map.visible_parts(grid.lines(coordinate));
        std::size_t marks = grid.inner_labels(coordinate).size();
        for (const Side side : all_sides) {
          for (const Graticule::Crossing& tick : grid.crossings(coordinate, side)) {
            const QPointF pixel = map.to_data(tick.place);
            SkyPosition exact = facts->wcs()->sky_at({pixel.x(), pixel.y()}).value();
            (coordinate == Graticule::longitude ? exact.longitude_deg : exact.latitude_deg) =
                tick.value_deg;
            const PixelPosition place = facts->wcs()->pixel_at(exact).value();
            EXPECT_LT(QLineF(map.to_screen({place.x, place.y}), tick.place).length(), 0.05);
            // A line that grazes the frame meets it anywhere nearby.
            if (QPointF::dotProduct(tick.outward, outward_of(side)) < 0.3) continue;
            EXPECT_TRUE(std::ranges::any_of(
                lines,
                [&](const QPolygonF& line) {
                  return std::min(QLineF(line.front(), tick.place).length(),
                                  QLineF(line.back(), tick.place).length()) < 0.5;
                }))
                << sky.projection << ' ' << tick.value_deg;
            ++marks;
          }
        }
        EXPECT_GE(marks, 2) << sky.projection << ' ' << x.from << ' ' << x.to;
      }
    }
  }
}

TEST(MapLayers, NoLabelCoversAnotherOrLeavesTheBounds) {
  start_qt();
  std::string region = "image\n";
  for (int index = 0; index < 60; ++index)
    region += "circle(" + std::to_string(70 + index) + ',' + std::to_string(30 + index * 7 % 40) +
              ",2) # text={<b>source</b> " + std::to_string(index) + "}\n";
  for (const Sky& sky : skies) {
    const SharedFacts facts = facts_of(sky);
    PlotScene scene = map_scene({{0, 1}, 2, 1, faces_of({0, 200}), faces_of({0, 100})},
                                {{}, "inferno", "K"}, facts, 0);
    std::vector<std::string> warnings;
    scene.title = "A title";
    scene.layers.has_grid = scene.layers.has_compass = true;
    scene.layers.ruler = QLineF(80, 40, 120, 60);
    scene.layers.caption = "1200 km/s";
    scene.layers.outlines =
        std::make_shared<std::vector<Outline>>(outlines_of({region, "cube"}, *facts, warnings));
    for (const QRectF bounds : {QRectF(0, 0, 900, 520), QRectF(0, 0, 330, 220)}) {
      for (const auto& [x, y] : windows()) {
        TextRecorder recorder;
        QPainter painter(&recorder);
        paint_plot(painter, bounds, scene, lay_out(scene, bounds, painter.font(), x, y));
        EXPECT_GE(recorder.texts.size(), 8);
        for (std::size_t index = 0; index < recorder.texts.size(); ++index) {
          const auto& [text, box] = recorder.texts[index];
          EXPECT_TRUE(bounds.contains(box)) << text.toStdString();
          for (const auto& [other, other_box] : std::span(recorder.texts).first(index))
            EXPECT_FALSE(box.intersects(other_box))
                << text.toStdString() << " and " << other.toStdString();
        }
        if (x.length() < 200 || bounds.width() < 900) continue;
        const auto shows = [&](const QString& wanted) {
          return std::ranges::count(recorder.texts, wanted, &std::pair<QString, QRectF>::first);
        };
        EXPECT_TRUE(shows("<b>source</b> 0") || sky.projection == "ZEA" || sky.projection == "AIT");
        EXPECT_TRUE(shows("2.68′") || sky.projection != "SIN");
      }
    }
  }
}

TEST(SkyLabels, AreSexagesimalAndLeaveOutWhatRepeats) {
  const auto label = [](TickStyle style, double value, double step) {
    return angle_fields(style, value, step).join("").toStdString();
  };
  EXPECT_EQ(label(TickStyle::hours, -1.0 / 240, 1.0 / 240), "23ʰ59ᵐ59ˢ");
  EXPECT_EQ(label(TickStyle::hours, 360, 15), "00ʰ");
  EXPECT_EQ(label(TickStyle::degrees, -1.0 / 60, 1.0 / 60), "−00°01′");
  EXPECT_EQ(label(TickStyle::degrees, 10 + 59.9 / 3600, 0.1 / 3600), "+10°00′59.9″");
  EXPECT_EQ(abbreviated({"12ʰ", "30ᵐ", "05ˢ"}, {"12ʰ", "30ᵐ", "10ˢ"}), "05ˢ");
  EXPECT_EQ(abbreviated({"−00°", "01′"}, {"+00°", "01′"}), "−00°01′");
}

TEST(Contours, CloseAroundAPeakAndEndAtBlanks) {
  Raster cone{{}, 40, 30, faces_of({100, 180}), faces_of({0, 60})};
  for (int y = 0; y < 30; ++y) {
    for (int x = 0; x < 40; ++x)
      cone.values.push_back(static_cast<float>(-std::hypot(100.5 + 2 * x - 141, 0.5 + 2 * y - 27)));
  }
  std::vector<Polyline> lines = trace_contour(cone, -20);
  ASSERT_EQ(lines.size(), 1);
  EXPECT_EQ(lines[0].front(), lines[0].back());
  for (const Point point : lines[0]) EXPECT_NEAR(std::hypot(point.x - 141, point.y - 27), 20, 0.03);

  std::fill_n(cone.values.begin() + 13 * 40, 40, blank);
  lines = trace_contour(cone, -20);
  ASSERT_EQ(lines.size(), 2);
  for (const Polyline& line : lines) EXPECT_NEAR(std::abs(line.front().x - line.back().x), 40, 0.5);
}

}  // namespace
}  // namespace teravox::figures
