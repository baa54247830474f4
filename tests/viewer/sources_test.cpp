// Isosurfaces, found sources and catalogues.
#include <QJsonArray>
#include <QSlider>
#include <QTableView>
#include <fstream>

#include "tests/viewer/desk.hpp"
#include "viewer/figures/plot_content.hpp"
#include "viewer/gui/model/view_file.hpp"
#include "viewer/gui/panels/curve_plot.hpp"

namespace teravox::gui {
namespace {

QString cell(const Desk& desk, int row, const QString& title) {
  const QAbstractItemModel& model = *desk.find<QTableView>("source_table").model();
  for (int column = 0; column < model.columnCount(); ++column) {
    if (model.headerData(column, Qt::Horizontal) == title)
      return model.index(row, column).data().toString();
  }
  return "no such column";
}

int ink_near(const Desk& desk, const char* widget, QPointF place, QColor colour, int reach = 70) {
  return count_of(desk.find(widget)
                      .grab(QRect(place.toPoint() - QPoint(reach, reach), 2 * QSize(reach, reach)))
                      .toImage(),
                  colour, 70);
}

void find_sources(Desk& desk) {
  desk.show("Sources");
  desk.click("find_sources");
  desk.settle();
}

/// The first row lies at the bright source.
void load_catalogue(Desk& desk) {
  const auto place = desk.answer("info cube.fits --at 48,36,30")["world"].toArray();
  std::ofstream(desk.path("known.csv").toStdString())
      << QString("name,ra,dec,v_radio (km/s)\n<b>Bright</b>,%1,%2,%3\nFar,10,10,0\nLost,,,\n")
             .arg(place[0].toDouble(), 0, 'f', 7)
             .arg(place[1].toDouble(), 0, 'f', 7)
             .arg(known::radio_km_s(30))
             .toStdString();
  desk.on_file_dialog("known.csv");
  desk.click("load_catalogue");
  desk.settle();
}

}  // namespace

class SourcesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void a_surface_encloses_the_source_and_follows_its_slider() {
    Desk desk;
    desk.show("Analysis");
    desk.type("surface_level", QString::number(known::value(known::bright) / 2));
    desk.settle();
    const int triangles =
        desk.answer(QString("isosurface cube.fits --level %1")
                        .arg(*desk.state().surface_level, 0, 'g', 17))["triangles"]
            .toInt();
    QVERIFY(triangles > 0);
    QCOMPARE(desk.text("surface_size"), QString("%1 triangles").arg(triangles));
    const QColor lit = desk.colour_at("volume", desk.in_volume(known::bright));
    QVERIFY(lit.blue() > lit.red() + 30);
    QVERIFY(view_from_text(view_text(desk.state())).surface_level == desk.state().surface_level);

    auto& slider = desk.find<QSlider>("surface_slider");
    slider.setValue(slider.value() - 40);
    desk.settle();
    QVERIFY(desk.text("surface_size").remove(',').section(' ', 0, 0).toInt() > triangles);
    desk.click("surface_on");
    desk.settle();
    QVERIFY(desk.colour_at("volume", desk.in_volume(known::bright)) != lit &&
            desk.text("surface_size").isEmpty());
  }

  void stepping_through_the_table_shows_each_source() {
    Desk desk;
    find_sources(desk);
    auto& table = desk.find<QTableView>("source_table");
    QCOMPARE(table.model()->rowCount(), 2);
    QVERIFY(ink_near(desk, "volume", desk.in_volume(known::bright), ink::source) > 30);

    table.sortByColumn(0, Qt::DescendingOrder);
    desk.click(*table.viewport(), table.visualRect(table.model()->index(0, 0)).center());
    desk.settle();
    QVERIFY(desk.state().crosshair == known::bright);
    QVERIFY(is_near(desk.in_volume(known::bright), QRectF(desk.find("volume").rect()).center(), 4));
    const std::vector<double>& spectrum =
        static_cast<CurvePlot&>(desk.find<Plot>("spectrum")).curve().values;
    QCOMPARE(std::ranges::max_element(spectrum) - spectrum.begin(), known::bright.z);
    QVERIFY(desk.find<Plot>("moment").isVisible() &&
            desk.find<Plot>("moment").map().x.length() < 45);
    QVERIFY(desk.colour_at("moment", desk.in_plot("moment", 48, 36)).lightness() > 150);
    desk.show("Slices");
    QVERIFY(ink_near(desk, "slice_z", desk.in_plot("slice_z", 48, 36), ink::source) > 30);
    QCOMPARE(ink_near(desk, "slice_z", desk.in_plot("slice_z", 8, 12), ink::source, 35), 0);

    QTest::keyClick(&table, Qt::Key_Down);
    QVERIFY(desk.state().crosshair == known::faint);
    desk.on_file_dialog("found.csv");
    desk.click("save_sources");
    desk.shell("teravox find cube.fits --auto -o direct.csv");
    QCOMPARE(desk.read("found.csv"), desk.read("direct.csv"));
  }

  void a_catalogue_is_drawn_and_gives_counterparts() {
    Desk desk;
    find_sources(desk);
    load_catalogue(desk);
    QVERIFY2(desk.text("catalogue_summary")
                 .contains("1 of 3 rows lie near the cube, and 1 have no position"),
             qPrintable(desk.text("catalogue_summary")));
    QVERIFY(ink_near(desk, "volume", desk.in_volume(known::bright), ink::catalogue) > 10);
    QVERIFY(ink_near(desk, "slice_z", desk.in_plot("slice_z", 48, 36), ink::catalogue) > 10);
    QVERIFY(std::abs(desk.workspace.sources.marks()->catalogue.at(0).place.z - 30) < 0.01);

    desk.click("match_sources");
    desk.settle();
    QCOMPARE(cell(desk, 0, "Counterpart"), "");
    QCOMPARE(cell(desk, 1, "Counterpart"), "<b>Bright</b>");
    QVERIFY(cell(desk, 1, "Off (″)").toDouble() < 2);
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::SourcesTest)
#include "sources_test.moc"
#include "viewer/gui/panels/plot.hpp"
