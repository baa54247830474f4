// Connecting, faults, long work, and the window's own manners.

#include <QComboBox>
#include <QDir>
#include <QDockWidget>
#include <QProgressBar>
#include <QScrollArea>
#include <QScrollBar>
#include <QSettings>
#include <QTreeWidget>
#include <csignal>

#include "tests/viewer/desk.hpp"

namespace teravox::gui {
namespace {

void open_second_cube(QWidget& dialog) {
  auto& files = *dialog.findChild<QTreeWidget*>("files");
  const auto row = [&](int index) {
    const QTreeWidgetItem* item = files.topLevelItem(index);
    return item == nullptr ? "" : item->text(0) + '|' + item->text(1) + '|' + item->text(2);
  };
  QTRY_COMPARE(row(2), "cube.fits|64 × 48 × 40|492 kB");
  QCOMPARE(row(0), "deep||");
  QCOMPARE(row(1), "broken.fits|not a cube|");
  QCOMPARE(files.topLevelItemCount(), 3);
  QTest::keyClick(&files, Qt::Key_Return);
  QTRY_COMPARE(row(1), "small.fits|9 × 8 × 7|2.02 kB");
  QCOMPARE(row(0), "..||");
  QTest::keyClick(&files, Qt::Key_Down);
  QTest::keyClick(&files, Qt::Key_Return);
}

}  // namespace

class WindowTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void connect_remembers_the_service_and_browses_its_files() {
    Desk desk(false);
    desk.shell("mkdir deep && echo text > broken.fits && ln -s / outside");
    known::write_cube(desk.path("deep/small.fits").toStdString(), {{}, {9, 8, 7}});
    const QString url = desk.read("run.url").trimmed();
    desk.on_dialog([&](QWidget& dialog) {
      type_into(*dialog.findChild<QWidget*>("service"), url);
      QTest::keyClick(&dialog, Qt::Key_Return);
    });
    desk.press(Qt::Key_K, Qt::ControlModifier);
    QCOMPARE(desk.text("service_status"), "3 CPU clients");
    desk.on_dialog([](QWidget& dialog) {
      open_second_cube(dialog);
      if (QTest::currentTestFailed()) dialog.close();
    });
    desk.press(Qt::Key_O, Qt::ControlModifier);
    QCOMPARE(desk.text("count"), "504");
    QVERIFY(desk.text("frame_rate").endsWith(" frames/s"));

    QString offered;
    desk.on_dialog([&](QWidget& dialog) {
      offered = dialog.findChild<QComboBox*>("service")->currentText();
      QTest::keyClick(&dialog, Qt::Key_Escape);
    });
    desk.press(Qt::Key_K, Qt::ControlModifier);
    QCOMPARE(offered, url);
    QVERIFY(!QFile::permissions(QSettings().fileName())
                 .testAnyFlags(QFile::ReadGroup | QFile::ReadOther));
  }

  void dropped_files_open_in_a_private_service_and_errors_are_words() {
    Desk desk(false);
    qputenv("TERAVOX_SERVER_PROGRAM", TERAVOX_BIN "/teravox-server");
    desk.workspace.session.connect_to({});
    desk.shell("echo text > '<i>.fits'");
    desk.drop("<i>.fits");
    QVERIFY(desk.find("error").isVisible() && desk.text("error").contains("<i>.fits: "));
    QCOMPARE(desk.find<QLabel>("error").textFormat(), Qt::PlainText);
    desk.drop("cube.fits");
    QVERIFY(!desk.find("error").isVisible());
    QVERIFY(is_near(desk.brightest(), desk.in_volume(known::bright), 4));
    desk.shell(
        R"(echo '{"points": [{"value": 0, "color": [0, 0, 1], "opacity": 1}]}' > blue.json)");
    desk.drop("blue.json");
    QCOMPARE(desk.colour_at("volume", desk.in_volume(known::bright)), Qt::blue);
  }

  void a_stalled_service_does_not_hold_up_the_window() {
    Desk desk;
    const auto process = static_cast<pid_t>(desk.service.processId());
    QCOMPARE(::kill(process, SIGSTOP), 0);
    QTest::keyClick(desk.window->windowHandle(), Qt::Key_1);
    QTest::keyClick(desk.window->windowHandle(), Qt::Key_PageUp);
    QTest::qWait(100);
    desk.hover(desk.find("slice_z"), desk.in_plot("slice_z", 3, 4));
    const QString meanwhile = desk.text("read_out");
    QCOMPARE(::kill(process, SIGCONT), 0);
    QVERIFY(meanwhile.startsWith("voxel 3,4,20 "));
    desk.settle();
    QCOMPARE(desk.frame().camera.azimuth_deg, 0);
    QVERIFY(desk.text("read_out").startsWith("voxel 3,4,21 "));
  }

  void a_lost_connection_retries_and_restores_the_view() {
    Desk desk;
    desk.show("Analysis");
    desk.click("smooth");
    desk.drag(desk.find("volume"), {100, 100}, {180, 90});
    const QImage before = desk.frame().image;
    desk.service.kill();
    desk.service.waitForFinished();
    QTRY_VERIFY(desk.find("connection_notice").isVisible());
    QCOMPARE(desk.text("service_status"), "Not connected");
    QCOMPARE(desk.frame().image, before);
    QTest::keyClick(desk.window->windowHandle(), Qt::Key_PageUp);
    desk.start_service();
    desk.settle();
    QVERIFY(!desk.find("connection_notice").isVisible() && desk.text("error").isEmpty());
    QCOMPARE(desk.frame().image, before);
    QVERIFY(desk.find<Plot>("slice_z").scene().value().title.startsWith("Channel 21 "));
    QCOMPARE(desk.answer("info @smooth1 --server run.url").value("beam")["major"].toDouble(),
             std::hypot(18, 18));
  }

  void the_viewer_waits_for_clients_and_carries_on() {
    Desk desk(false);
    desk.service.terminate();
    desk.service.waitForFinished();
    desk.start_service({"--join-file", desk.path("join.url"), "--team-wait", "0.1"});
    QProcess team;
    const auto join = [&](const char* clients) {
      team.start(TERAVOX_BIN "/teravox-server",
                 {"--join", desk.path("join.url"), "--clients", clients});
      desk.settle();
    };
    desk.workspace.session.connect_to({desk.path("run.url").toStdString()});
    desk.workspace.cubes.open_file("cube.fits");
    QTRY_VERIFY(desk.find("team_notice").isVisible());
    join("3");
    desk.show("Analysis");
    desk.click("smooth");
    const QImage before = desk.frame().image;
    team.kill();
    team.waitForFinished();
    QTest::keyClick(desk.window->windowHandle(), Qt::Key_PageUp);
    QTRY_VERIFY(desk.find("team_notice").isVisible());
    QVERIFY(!desk.find("connection_notice").isVisible());
    join("2");
    QVERIFY(!desk.find("team_notice").isVisible() && desk.text("error").isEmpty());
    QVERIFY(desk.find<Plot>("slice_z").scene().value().title.startsWith("Channel 21 "));
    QVERIFY(desk.text("service_status").startsWith("2 "));
    desk.press(Qt::Key_F5);
    QCOMPARE(desk.frame().image, before);
    team.terminate();
    team.waitForFinished();
  }

  void long_work_shows_progress_and_cancels() {
    Desk desk;
    desk.shell("teravox make-cube --shape 1500,1500,24 -o large.fits");
    desk.workspace.cubes.open_file("large.fits");
    desk.settle();
    desk.show("Analysis");
    desk.type("smooth_fwhm", "2000");
    QTest::mouseClick(&desk.find("smooth"), Qt::LeftButton);
    QTRY_VERIFY_WITH_TIMEOUT(desk.find("progress").isVisible(), 30'000);
    QVERIFY(desk.find<QProgressBar>("progress").text().startsWith("smoothing"));
    QTest::mouseClick(&desk.find("cancel"), Qt::LeftButton);
    desk.settle();
    QVERIFY(!desk.find("progress").isVisible() && desk.state().recipes.empty() &&
            desk.text("error").isEmpty());
    QVERIFY(desk.answer("status --server run.url").value("cubes")[2].isUndefined());
  }

  void a_viewer_follows_anothers_view() {
    Desk desk;
    Workspace colleague;
    colleague.session.connect_to({desk.path("run.url").toStdString()});
    colleague.cubes.open_file("cube.fits");
    colleague.sharing.share_as("teacher");
    QTRY_VERIFY_WITH_TIMEOUT(colleague.session.loaded_view() && colleague.session.is_idle(),
                             30'000);
    desk.on_dialog([](QWidget& dialog) { QTest::keyClick(&dialog, Qt::Key_Return); });
    desk.trigger("follow_view");
    QTRY_COMPARE(desk.text("sharing"), "Following teacher");
    colleague.session.edit([](ViewState& state) { state.viewpoint.azimuth_deg = 123; });
    colleague.cubes.derive({"@lesson", "", std::nullopt, 2, 3});
    QTRY_COMPARE_WITH_TIMEOUT(desk.state().shown, "@lesson", 30'000);
    desk.settle();
    QCOMPARE(desk.frame().camera.azimuth_deg, 123);
    colleague.sharing.share_as("");
    QTRY_VERIFY(desk.text("warning").contains("Following has ended"));
    QCOMPARE(desk.text("sharing"), "");
  }

  void it_fits_a_small_screen() {
    Desk desk;
    QCOMPARE(desk.window->size(), QSize(1350, 700));
    QVERIFY(desk.find("volume").width() > 550 && desk.find("volume").height() > 330);
    for (const char* tab : {"Clip", "Crop", "Analysis", "Display"}) {
      desk.show(tab);
      const auto& area = *desk.find(QString(tab) + " dock").findChild<QScrollArea*>();
      QVERIFY2(
          area.horizontalScrollBar()->maximum() == 0 && area.verticalScrollBar()->maximum() == 0,
          tab);
    }
  }

  void the_theme_and_layout_are_remembered() {
    Desk desk;
    const auto is_light = [&] { return desk.colour_at("spectrum", {1, 1}).lightness() > 200; };
    QVERIFY(!is_light());
    desk.press(Qt::Key_D, Qt::ControlModifier);
    QVERIFY(is_light());
    desk.find<QDockWidget>("Slices dock").close();
    desk.window->close();
    desk.window.reset();
    desk.window = std::make_unique<MainWindow>(desk.workspace);
    desk.window->show();
    desk.settle();
    QVERIFY(is_light() && desk.find("Slices dock").isHidden());
    desk.trigger("reset_layout");
    QVERIFY(desk.find("slice_z").isVisible());
    desk.press(Qt::Key_F11);
    QCOMPARE(desk.find("volume").width(), desk.window->width());
    desk.press(Qt::Key_F11);
    QVERIFY(desk.find("slice_z").isVisible());
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::WindowTest)
#include "window_test.moc"
