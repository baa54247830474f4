// A series' slider and light curve, the lines of a flow, and the browsing of other formats.

#include <QSlider>
#include <QTreeWidget>

#include "tests/sample_images.hpp"
#include "tests/viewer/desk.hpp"
#include "viewer/gui/model/view_file.hpp"

namespace teravox::gui {
namespace {

/// Step n is the test cube times n + 1, with a beam that grows. The steps are 2, 4 and 6 s apart.
void open_series(Desk& desk) {
  desk.python(R"(
voxels, cards = fits.getdata("cube.fits", header=True)
for step in range(4):
    cards.update({"DATE-OBS": f"2024-01-01T00:00:{step * (step + 1):02}", "BMAJ": (18 + step) / 3600})
    fits.writeto(f"t{step}.fits", voxels * (step + 1), cards))");
  desk.on_dialog([](QWidget& dialog) {
    auto& files = *dialog.findChild<QTreeWidget*>("files");
    QTRY_VERIFY(!files.findItems("t[0-9]*.fits", Qt::MatchExactly).empty());
    QTreeWidgetItem* pattern = files.findItems("t[0-9]*.fits", Qt::MatchExactly).front();
    QCOMPARE(pattern->text(1), "4 files");
    files.setCurrentItem(pattern);
    QTest::keyClick(&files, Qt::Key_Return);
  });
  desk.trigger("open");
  QTRY_VERIFY(desk.find("time_bar").isVisible());
  desk.settle();
}

}  // namespace

class SeriesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void the_slider_and_playback_keep_one_look() {
    Desk desk;
    QVERIFY(!desk.find("time_bar").isVisible());
    open_series(desk);
    const Scale first = desk.frame().scale();
    const QImage before = desk.frame().image;
    QTest::keyClick(&desk.find("time_slider"), Qt::Key_End);
    desk.settle();
    QCOMPARE(desk.text("time_label"), "step 3, 12 s");
    QVERIFY(desk.frame().step == 3 && desk.frame().scale() == first &&
            desk.frame().image != before);
    QCOMPARE(3600 * desk.workspace.session.facts()->header().beams(0), 21.0);
    QCOMPARE(view_from_text(view_text(desk.workspace.cubes.whole())).current.file.time, 3);

    std::vector<Index> played;
    connect(&desk.workspace.frames, &FrameFeed::arrived, this,
            [&] { played.push_back(desk.frame().step); });
    QTest::mouseClick(&desk.find("play_steps"), Qt::LeftButton);
    QTRY_VERIFY_WITH_TIMEOUT(played.size() >= 5, 30'000);
    desk.workspace.frames.disconnect(this);
    desk.click("play_steps");
    played.resize(5);
    QCOMPARE(played, (std::vector<Index>{0, 1, 2, 3, 0}));
  }

  void the_light_curve_follows_the_crosshair_and_chooses_the_step() {
    Desk desk;
    open_series(desk);
    desk.workspace.session.edit([](ViewState& state) { state.crosshair = known::bright; });
    desk.show("Light curve");
    QTRY_COMPARE(desk.title_of("light_curve"), "Voxel 48,36,30");
    desk.hover(desk.find("light_curve"), desk.in_plot("light_curve", 5.5, 0));
    QCOMPARE(desk.text("read_out"),
             "step 2, 6 s   " + value_text(3 * known::value(known::bright), "Jy/beam"));
    desk.click_in("light_curve", {2.5, 0});
    QCOMPARE(desk.state().file.time, 1);
  }

  void lines_start_at_the_crosshair_and_are_coloured_by_speed() {
    Desk desk;
    desk.python(R"(
voxels, cards = fits.getdata("cube.fits", header=True)
z, y, x = np.indices(voxels.shape, dtype="f4")
for axis, values in zip("xyz", ((24 - y) / 10, (x - 32) / 10, 0 * z + 0.1)):
    fits.writeto(f"v{axis}.fits", values, cards)
fits.writeto("fewer_x.fits", x[:9], cards))");
    desk.show("Flow");
    desk.type("flow_vx", "vx.fits");
    QCOMPARE(desk.state().flow.z.path, "vz.fits");
    for (const Voxel seed : {Voxel{52, 24, 5}, Voxel{42, 24, 5}}) {
      desk.workspace.session.edit([=](ViewState& state) { state.crosshair = seed; });
      desk.click("seed_here");
    }
    QCOMPARE(desk.text("flow_remark"), "Of the lines, 2 ran for the whole time.");
    // After half a turn the lines have risen by 3 channels, and the inner one is half as fast.
    const ColourBar bar = desk.workspace.flow.lines()->colour_bar();
    QVERIFY(std::abs(bar.scale.high - std::hypot(2, 0.1)) < 0.01);
    QVERIFY(desk.ink_near("volume", desk.in_volume({12, 24, 8}), bar.colour(1), 8) > 0);
    QVERIFY(desk.ink_near("volume", desk.in_volume({22, 24, 8}), bar.colour(0.5), 8) > 0);
    QCOMPARE(desk.ink_near("volume", desk.in_volume({22, 24, 8}), bar.colour(1), 4), 0);

    desk.on_file_dialog("lines.csv");
    desk.click("save_lines");
    QCOMPARE(desk.read("lines.csv").count('\n'), 1 + desk.workspace.flow.lines()->points());
    QCOMPARE(view_from_text(view_text(desk.workspace.cubes.whole())).current.flow,
             desk.state().flow);
    desk.type("flow_vx", "fewer_x.fits");
    QVERIFY(desk.text("flow_remark").contains("shape") && !desk.workspace.flow.lines());
    desk.type("flow_vx", "vx.fits");
    desk.click("seed_everywhere");
    QVERIFY(desk.text("flow_remark").contains("left the cube"));
  }

  void the_browser_opens_a_folder_that_is_an_image() {
    Desk desk;
    samples::write_folder(desk.path("m51.image").toStdString(), samples::casa_image());
    samples::write_folder(desk.path("m51.mir").toStdString(), samples::miriad_image());
    desk.on_dialog([](QWidget& dialog) {
      auto& files = *dialog.findChild<QTreeWidget*>("files");
      QTRY_VERIFY(!files.findItems("m51.mir", Qt::MatchExactly).empty());
      QTRY_COMPARE(files.findItems("m51.mir", Qt::MatchExactly).front()->text(1), "4 × 3 × 2");
      files.setCurrentItem(files.findItems("m51.image", Qt::MatchExactly).front());
      QTest::keyClick(&files, Qt::Key_Return);
    });
    desk.trigger("browse");
    QTRY_COMPARE(desk.state().file.path, "m51.image");
    desk.settle();
    QCOMPARE(desk.workspace.levels.summary()->blank(), 1);
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::SeriesTest)
#include "series_test.moc"
