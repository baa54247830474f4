// Fuzzes the parsers of DS9 and CRTF, and the laying of what they read on a cube.

#include "common/regions/region_stencil.hpp"
#include "tests/fuzz/target.hpp"

namespace teravox::fuzz {
namespace {

CubeMetadata cube_in(const std::string& projection, double pixel_deg) {
  HeaderCards cards;
  const auto set_axis = [&](int axis, const std::string& type, double value, double step) {
    cards.set_text(axis_key("CTYPE", axis), type);
    cards.set_number(axis_key("CRVAL", axis), value);
    cards.set_number(axis_key("CDELT", axis), step);
    cards.set_number(axis_key("CRPIX", axis), 12);
  };
  set_axis(0, "RA---" + projection, 187.5, -pixel_deg);
  set_axis(1, "DEC--" + projection, 0, pixel_deg);
  set_axis(2, "FREQ", 1.42e9, 1e5);
  cards.set_number("RESTFRQ", 1.4204e9);
  CubeMetadata cube;
  cube.box = cube.grid = {{}, {24, 23, 22}};
  const CoordinateCards standard = standard_coordinates(cards);
  const AxisMap map = map_axes(standard.cards, {24, 23, 22}, "", cube.warnings);
  cube.set_coordinates(std::make_shared<WorldAxes>(WorldAxes{standard, map}), {});
  require(cube.wcs->has_sky() && cube.wcs->channel_type() == "FREQ", "the cube has coordinates");
  return cube;
}

void check(const Stencil& stencil, const Box& box) {
  require(box.contains(stencil.bounds()), "a stencil lies in its box");
  Index channel = 0;
  for (const Stencil::Layer& layer : stencil.layers) {
    require(layer.channels.begin >= channel && !layer.channels.empty(), "layers are in order");
    require(!layer.runs.empty() && united(layer.runs) == layer.runs,
            "runs are in order, and apart");
    channel = layer.channels.end;
  }
}

}  // namespace

std::vector<std::string> seeds() {
  return {R"(# Region file format: DS9 version 4.1
global font="helvetica 10" include=1
fk5
circle(12:30:01.2,-0:00:14,1.1') # text={a; b} background
-ellipse(187.5,0,10",5",20",10",40) || # include=0
# segment(187.5,0,187.51,0))",
          "image; box 9 9 4 2 30; polygon(1,1,9,9,4,20); annulus(9,9,1,5,n=2); point(3,4)",
          "galactic; box(290,62,100,20,30); -circle(290d,62d,3i); polygon(290,62,291,62,290,63)",
          "icrs; annulus(217,30,2,6); box(200,-20,9,7,10)",
          R"(#CRTFv0
global coord=J2000, frame=LSRK, corr=[I, Q], restfreq=1.42GHz
ellipse [[12:30:01.2, -000.00.14.0], [90arcsec, 30arcsec], 25deg] label='a, b'
-rotbox [[9pix, 9pix], [1arcmin, 9deg], 1rad] range=[-90km/s, 90km/s], veltype=Z)",
          R"(box[[1pix, 1pix], [9pix, 9pix]] range=[2chan, 5chan]; ann text[[1pix, 1pix], 'x']
poly[[187deg, 0deg], [12h30m, 1d2m], [3.28rad, 0rad]] range=[1.42GHz, 1421MHz])"};
}

void try_input(const std::string& bytes) {
  static const std::vector cubes{cube_in("AIT", 15), cube_in("SIN", 0.002)};
  const Region region = parse_region(bytes);
  for (const CubeMetadata& cube : cubes)
    check(stencil_of(region, {cube, cube.box, {}, [](const std::string& /*warning*/) {}}),
          cube.box);
}

}  // namespace teravox::fuzz
