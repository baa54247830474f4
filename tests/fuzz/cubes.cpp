// Fuzzes the reader of FITS cubes: the headers, coordinates, beams, units and voxels.

#include <cmath>

#include "common/astro/brightness.hpp"
#include "common/astro/lining_up.hpp"
#include "common/formats/cubes/cube_reader.hpp"
#include "common/formats/images/image_header.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/sample_files.hpp"

namespace teravox::fuzz {

/// Random changes to a whole file seldom leave it readable, so an input may also be only some
/// cards.
std::vector<std::string> seeds() {
  return {
      sample_cube_with_tables(),
      "BMAJ1=0.1;BMIN1=0.1;BMAJ2=0.2;BMIN2=0.1;BPA2=4;BUNIT='1E-3 K (Tmb)*km/s'",
      "CTYPE3='VRAD;CD1_1=0.1;CD2_2=0.2;SPECSYS='LSRK;WCSNAME='a''",
      "WCSNAME=;'unclosd=2;OTHER=1;LAST='x'",
      "SPECTYPE='VRAD';SPECVAL=1;RESTFRQ=1E9;BITPIX=64;BZERO=9223372036854775808",
      "CTYPE1='X';CTYPE2='Y';CUNIT1='pc';PC1_2=0.5;CTYPE3='TIME';PC3_3=2;MJDREF=6E4",
      "CTYPE3='Freq-Topo';CUNIT3='Mhz';CD3_3=2;ORIGIN='Miriad';CTYPE1='ELON-AIT';CTYPE2='ELAT-AIT'",
      "BUNIT='JY/BEAM';BMAJ=0.01;BMIN=0.01;BPA=3;BSCALE=2;BZERO=1;BLANK=7;RESTFRQ=1.42E9",
      "CTYPE3='VELO-LSR';CUNIT3='KM/S';VELREF=257;CD1_1=0.1;CD1_2=0.1;CD2_2=0.2;EPOCH='B1950'",
      "CTYPE1='GLON-CAR';CTYPE2='GLAT-CAR';CROTA2=3;CTYPE3='WAVE';DC-FLAG=1;CRVAL3=3;PC1_2=0.5",
      "CTYPE1='RA---TAN-SIP';CTYPE2='DEC--TAN-SIP';A_ORDER=2;B_ORDER=2;A_2_0=1E-4;CTYPE3='STOKES'",
      "CTYPE1='FREQ';CTYPE2='RA';CTYPE3='DEC';BITPIX=-32;PV2_1=0.5;RADESYS='J2000';SPECSYS='LSRK'"};
}

void try_input(const std::string& bytes) {
  const Descriptor file = file_of(bytes.starts_with("SIMPLE") ? bytes : sample_cube(bytes));
  const auto reader = open_cube({file.path(), "fuzzed"});
  CubeMetadata cube = reader->metadata();
  const Box corner = overlap(cube.box, {{}, {5, 5, 5}});
  static ThreadPool pool(1);
  std::vector<float> values(static_cast<std::size_t>(corner.volume()));
  reader->read(corner, values.data(), corner.strides(), pool);
  for (const float value : values) require(!std::isinf(value), "an infinite voxel");

  static_cast<void>(BrightnessUnit(cube.unit).times("km/s"));
  static_cast<void>(cube.wcs->pixel_at(cube.wcs->sky_at({1, 1}).value_or(SkyPosition{})));
  static_cast<void>(cube.wcs->channel_at(cube.wcs->spectral_at(0.5).value_or(0)));
  require(header_for(cube, corner).cards.bytes().size() % HeaderCards::block_bytes == 0,
          "a header's length");
  if (cube.wcs->has_sky()) static_cast<void>(cube.wcs->pixel_square_deg({1, 1}));
  const CubeMetadata before = cube;
  cube.set_coordinates(cube.axes, {1.42e9, "VRAD", "km s-1"});
  static_cast<void>(line_up(before, cube));
}

}  // namespace teravox::fuzz
