// The line's channels, moments, fits and labels; Go to; and the signs that keep a picture honest.

#include <QToolBar>
#include <csignal>
#include <random>

#include "tests/viewer/desk.hpp"
#include "viewer/gui/model/gaussian_fit.hpp"
#include "viewer/gui/model/places.hpp"
#include "viewer/gui/model/spectral_lines.hpp"

namespace teravox::gui {
namespace {

double read_out_value(Desk& desk, const QString& plot, QPointF place, int from_end) {
  desk.hover(desk.find(plot), desk.in_plot(plot, place.x(), place.y()));
  return desk.text("read_out").section(' ', -from_end, -from_end).toDouble();
}

/// Returns the numbers in a text, in order.
std::vector<double> numbers_in(const QString& text) {
  std::vector<double> numbers;
  for (const QString& word : text.simplified().split(' ')) {
    bool is_number = false;
    if (const double value = word.toDouble(&is_number); is_number) numbers.push_back(value);
  }
  return numbers;
}

QString reading(const Desk& desk, const QString& typed) {
  try {
    const View view = desk.workspace.session.view().value();
    const Voxel voxel = view.nearest(read_place(typed, view).voxel);
    return view.contains(read_place(typed, view).voxel)
               ? QString("%1,%2,%3").arg(voxel.x).arg(voxel.y).arg(voxel.z)
               : "outside";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

class SpectraTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void a_dragged_range_sets_the_moments_which_have_their_own_controls() {
    Desk desk;
    const auto integral = [](Range channels, double above) {
      double sum = 0;
      for (Index z = channels.begin; z < channels.end; ++z)
        sum += known::value({48, 36, z}) > above ? known::value({48, 36, z}) : 0;
      return value_text(sum * (known::radio_km_s(0) - known::radio_km_s(1)), "").toDouble();
    };
    const auto shown_value = [&] { return read_out_value(desk, "moment", {48, 36}, 4); };
    desk.click("choose_channels");
    desk.drag_in("spectrum", {27, 0}, {31, 0});
    QVERIFY(desk.title_of("moment").endsWith("channels 27–31") && !desk.state().crop);
    QCOMPARE(shown_value(), integral({27, 32}, -1));
    desk.drag_in("spectrum", {31.5, 0}, {35, 0});
    QCOMPARE(shown_value(), integral({27, 36}, -1));
    desk.type("moment_first", "24");
    desk.choose("moment_voxels", "Above the value");
    desk.type("moment_value", "0.1");
    QCOMPARE(shown_value(), integral({24, 36}, 0.1));
    desk.choose("moment_voxels", "Above the local noise");
    QVERIFY(desk.title_of("moment").endsWith("above 3σ") && !desk.frame().is_clipped);
    desk.choose("moment_colours", "gray");
    desk.type("moment_low", "0");
    desk.type("moment_high", QString::number(2 * shown_value()));
    QVERIFY(std::abs(desk.colour_at("moment", desk.in_plot("moment", 48, 36)).lightness() - 128) <
            3);
    desk.click("moment_all_channels");
    QVERIFY(!desk.title_of("moment").contains("channels"));
  }

  void an_optical_spectrum_has_angstroms_labels_and_the_fit_that_scipy_finds() {
    Desk desk;
    const std::vector<double> wanted = numbers_in(desk.python(R"(
from scipy.optimize import curve_fit
x = 6800 + 1.25 * np.arange(200)
def model(x, base, *p):
    return base + sum(a * np.exp(-4 * np.log(2) * ((x - c) / w)**2) for c, w, a in np.reshape(p, (-1, 3)))
true = [20, 6562.80 * 1.05, 6, 90, 6583.45 * 1.05, 7, 30]
y = (model(x, *true) + np.random.default_rng(3).normal(0, 2, x.size)).astype('f4')
fits.writeto('optical.fits', y[:, None, None] * np.ones((1, 8, 8), 'f4'),
             fits.Header(dict(CTYPE3='AWAV', CUNIT3='Angstrom', CRVAL3=6800, CDELT3=1.25, CRPIX3=1)))
p, cov = curve_fit(model, x, y.astype(float), true)
for i in (1, 4):
    slope = np.zeros(7); slope[i + 1], slope[i + 2] = p[i + 2], p[i + 1]
    k = np.sqrt(np.pi / np.log(16))
    print(*(v for j in range(i, i + 3) for v in (p[j], cov[j, j]**0.5)),
          k * p[i + 1] * p[i + 2], k * (slope @ cov @ slope)**0.5))"));
    desk.drop("optical.fits");
    QCOMPARE(desk.find<Plot>("spectrum").scene().value().x.title, "Air wavelength (Å)");
    desk.choose("gaussians", "2 Gaussians");
    const std::vector<double> found = numbers_in(desk.text("spectrum_note"));
    QCOMPARE(found.size(), 16U);
    // Each error is shown to two digits, and its value to the same place.
    for (std::size_t index = 0; index < found.size(); ++index)
      QVERIFY2(std::abs(found[index] - wanted.at(index)) < 0.051 * wanted.at(index | 1U),
               qPrintable(desk.text("spectrum_note")));
    QVERIFY(desk.ink_near("spectrum", desk.in_plot("spectrum", 72.75, 108), ink::fit, 6) > 3);

    desk.click("line_labels");
    QVERIFY(desk.text("spectrum_note").contains("No common line"));
    desk.type("redshift", "0.05");
    const std::vector<LineLabel> labels = lines_in(*desk.workspace.session.facts(), 0.05);
    QVERIFY(labels.at(0).name == "Hα" &&
            std::abs(labels[0].channel - (6562.80 * 1.05 - 6800) / 1.25) < 0.03);
    desk.on_file_dialog("spectrum.svg");
    desk.trigger("spectrum_picture");
    QVERIFY(desk.read("spectrum.svg").contains(">[N II]<"));
    desk.show("Moments");
    desk.choose("moment_order", "Weighted mean");
    desk.drag_in("spectrum", {70, 0}, {76, 0}, Qt::ShiftModifier);
    QVERIFY(std::abs(read_out_value(desk, "moment", {2, 2}, 2) - 6891) < 0.5);
  }

  void the_errors_of_fits_match_their_scatter() {
    std::mt19937_64 random(5);  // NOLINT(cert-msc*): the test must repeat.
    std::vector<double> x(120);
    std::iota(x.rbegin(), x.rend(), 1e6);
    std::array<double, 3> squares{};
    constexpr int rounds = 300;
    for (int round = 0; round < rounds; ++round) {
      const double sign = round % 2 == 0 ? 1 : -1;
      std::vector<double> values;
      values.reserve(x.size());
      for (const double place : x)
        values.push_back(sign * 3 * std::exp(-std::pow(place - 1e6 - 50, 2) / 50) +
                         std::normal_distribution(7.0, 0.6)(random));
      values[round % 120] = NAN;
      const FittedGaussian line = fit_gaussians(x, values, 1).value().lines.at(0);
      const std::array misses{(line.centre.value - 1e6 - 50) / line.centre.error,
                              (line.fwhm.value - 11.774) / line.fwhm.error,
                              (line.area.value - sign * 37.599) / line.area.error};
      for (std::size_t index = 0; index < 3; ++index)
        squares.at(index) += std::pow(misses.at(index), 2);
    }
    for (const double sum : squares) QVERIFY(std::abs(std::sqrt(sum / rounds) - 1) < 0.13);
    std::vector<double> wide(120, 0);
    std::fill(wide.begin() + 20, wide.end() - 20, 1);
    QVERIFY(fit_gaussians(x, wide, 1).value().lines.at(0).peak.value > 1);
    QVERIFY(!fit_gaussians(x, std::vector(120, 1.0), 1));
    QVERIFY(!fit_gaussians(std::span(x).first(4), std::span(x).first(4), 1));
  }

  void go_to_reads_positions_as_people_paste_them() {
    Desk desk;
    // astropy puts pixel 48,36 at these.
    const QStringList forms = QString(desk.python(R"(
c = WCS('cube.fits').celestial.pixel_to_world(48, 36)
g, b = c.galactic, c.fk4
for sep in (':', ' '): print(c.to_string('hmsdms', sep=sep, precision=2))
print(c.to_string('hmsdms', precision=2)); print(c.to_string('hmsdms', precision=2, format='unicode'))
print(c.to_string('dms', precision=1)); print(c.to_string('decimal', precision=5))
print('J' + c.to_string('hmsdms', sep='', precision=1).replace(' ', ''))
print(f'G{g.l.deg:.4f}{g.b.deg:+.4f}'); print(f'l={g.l.deg:.4f}, b={g.b.deg:.4f}')
print(f'Galactic {g.l.deg:.4f} {g.b.deg:+.4f}')
print(b.to_string('hmsdms', sep=':', precision=2), '(B1950)')
print(f'({c.ra.deg:.5f}, {c.dec.deg:.5f}) deg'.replace(') deg', ')'))
print(f'RA={c.ra.deg:.5f} deg; Dec={c.dec.deg:.5f} deg'))"))
                                  .split('\n');
    for (const QString& typed :
         forms + QStringList{"11 59 37.8 −29 56 24", "11:59:37.8-29:56:24",
                             "11h 59m 37.8s, -29° 56′ 24″", "11:59:37.8 -029.56.24.0 J2000",
                             "ICRS coord. (ep=J2000) : 11 59 37.8 -29 56 24",
                             "RA: 11:59:37.8  Dec: - 29:56:24", "179,90765 -29,93997",
                             "11h59m37s.8\t-29d56m24s", "WALLABY J115938-295624",
                             "11 59.63 -29 56.4", "48 36", "48.2, 35.9", "x=48 y=36", "y=36 x=48",
                             "Dec=-29.93997 RA=179.90765"})
      QVERIFY2(reading(desk, typed) == "48,36,20",
               qPrintable(typed + " gives " + reading(desk, typed)));
    const QString speed = QString::number(known::radio_km_s(7), 'f', 1);
    for (const QString& typed :
         QStringList{"48 36 7", "11 59 37.8 -29 56 24 " + speed + " km/s",
                     "v=" + speed + "km s-1 179.90765 -29.93997", "48,36 1.41014 GHz",
                     "48 36 21.25977 cm", "48 36 chan 7", "z=7 y=36 x=48"})
      QVERIFY2(reading(desk, typed) == "48,36,7",
               qPrintable(typed + " gives " + reading(desk, typed)));
    for (const char* typed : {"NGC 253", "12 61 00 -29 00 00", "12:00:00", "1 2 3 4 5", "400 -100",
                              "3C 273", "x=30", "z=0.05"})
      QVERIFY2(reading(desk, typed).contains("cannot read") || reading(desk, typed) == "outside",
               typed);

    type_into(desk.find("go_to"), "179.90765 -29.93997");
    QCOMPARE(desk.text("read_out"),
             "Read as 11:59:37.836 -29:56:23.89 (ICRS): voxel 48.0, 36.0, 20.0");
    QVERIFY(!desk.state().crosshair);
    desk.type("go_to", "9000 km/s");
    QVERIFY(desk.text("error").contains("radio velocity 9000.000 km/s is outside the cube"));
  }

  void an_old_result_is_veiled_and_cannot_be_saved() {
    Desk desk;
    desk.show("Moments");
    desk.choose("moment_order", "Integrated");
    const auto is_veiled = [&](const char* name) {
      return desk.ink_near(name, QRectF(desk.find(name).rect()).center(), ink::noise, 12) > 200;
    };
    const auto process = static_cast<pid_t>(desk.service.processId());
    QVERIFY(!is_veiled("moment") && !is_veiled("volume") && !is_veiled("spectrum"));
    QCOMPARE(::kill(process, SIGSTOP), 0);
    desk.workspace.session.edit([](ViewState& state) { state.crop = {{0, 0, 5}, {40, 40, 20}}; });
    const bool were_veiled = QTest::qWaitFor(
        [&] { return is_veiled("moment") && is_veiled("volume") && is_veiled("spectrum"); },
        30'000);
    desk.find<QAction>("moment_picture").trigger();
    QCOMPARE(::kill(process, SIGCONT), 0);
    QVERIFY(were_veiled && desk.text("read_out").contains("not up to date"));
    desk.settle();
    QVERIFY(!is_veiled("moment") && !is_veiled("volume") && !is_veiled("spectrum"));

    auto& sign = desk.find<QAction>("crop_sign");
    QVERIFY(sign.isVisible());
    desk.click(*desk.find<QToolBar>("tools").widgetForAction(&sign), {30, 10});
    QVERIFY(!desk.state().crop && !sign.isVisible());
  }

  void the_sigma_clip_says_how_much_flux_it_hides() {
    Desk desk;
    desk.python(R"(
z, y, x = np.indices((60, 60, 60))
noise = np.random.default_rng(2).normal(0, 1, z.shape)
point = 300 * np.exp(-((x - 15)**2 + (y - 15)**2 + (z - 15)**2) / 8)
fits.writeto('point.fits', (noise + point).astype('f4'))
fits.writeto('wide.fits', (noise + point + 6 * (x >= 30) * (y >= 30) * (z >= 30)).astype('f4')))");
    desk.show("Clip");
    for (const bool is_wide : {false, true}) {
      desk.drop(is_wide ? "wide.fits" : "point.fits");
      desk.click("clip_at_4");
      desk.shell("teravox moment wide.fits --sigma-clip 4 -o kept.fits --overwrite");
      const QString share =
          is_wide ? desk.python(
                        "kept = np.nansum(fits.getdata('kept.fits'))\n"
                        "print(f'{1 - kept / fits.getdata(\"wide.fits\").sum():.0%}')")
                  : "";
      QCOMPARE(desk.text("hidden_flux").section(' ', 0, 0), share);
      QCOMPARE(desk.ink_near("volume", {60, 38}, ink::noise, 8) > 100, is_wide);
    }
  }
};

}  // namespace teravox::gui

QTEST_MAIN(teravox::gui::SpectraTest)
#include "spectra_test.moc"
