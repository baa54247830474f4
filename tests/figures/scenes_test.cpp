// Figures are painted from plain data, by a program that has no widgets.

#include <gtest/gtest.h>

#include "common/host/scratch_folder.hpp"
#include "common/protocol/boxes.hpp"
#include "tests/figures/offscreen.hpp"
#include "tests/sample_files.hpp"
#include "viewer/figures/figure_file.hpp"
#include "viewer/figures/scenes.hpp"

namespace teravox::figures {
namespace {

TEST(Scenes, AMapIsWrittenWithoutAWindow) {
  start_qt();
  wire::HeaderReply header;
  *header.mutable_box() = to_wire(Box{{}, {2, 1, 1}});
  header.set_wcs_cards(sample_cube().substr(0, HeaderCards::block_bytes));
  const PlotScene scene = map_scene({{0, 1}, 2, 1, faces_of({0, 2}), faces_of({0, 1})},
                                    {{}, "gray", "K"}, std::make_shared<CubeFacts>(header), 0);
  EXPECT_TRUE(scene.x.title.startsWith("RA"));

  const ScratchFolder folder;
  PlotMap map;
  const auto paint = [&](QPainter& painter, const QRectF& bounds) {
    painter.fillRect(bounds, Qt::red);
    map = lay_out(scene, bounds, painter.font(), scene.x.range, scene.y.range);
    paint_plot(painter, bounds, scene, map);
  };
  write_figure(folder.path() + "/map.png", false, {{400, 300}, paint}, {400, 300});
  const QImage image(QString::fromStdString(folder.path() + "/map.png"));
  EXPECT_EQ(image.pixelColor(map.to_screen({0, 0}).toPoint()), Qt::black);
  EXPECT_EQ(image.pixelColor(map.to_screen({1, 0}).toPoint()), Qt::white);
  EXPECT_NEAR(map.area.width(), 2 * map.area.height(), 2);
}

}  // namespace
}  // namespace teravox::figures
