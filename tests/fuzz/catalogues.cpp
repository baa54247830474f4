// Fuzzes the readers of text tables, ECSV, VOTables and FITS tables.

#include <cmath>

#include "common/formats/catalogues/catalogue.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/sample_files.hpp"

namespace teravox::fuzz {

std::vector<std::string> seeds() { return sample_catalogues(); }

void try_input(const std::string& bytes) {
  const Descriptor file = file_of(bytes);
  Catalogue catalogue(file.path(), "fuzzed", {.convention = "VRAD"});
  if (!best_for(catalogue.table().fields, Role::velocity).empty()) catalogue.find_velocity();
  while (catalogue.next()) {
    for (int column = 0; column < std::ssize(catalogue.table().fields); ++column)
      static_cast<void>(catalogue.table().text(column));
    static_cast<void>(catalogue.velocity("VOPT"));
    const SkyPosition place = catalogue.position().value_or(SkyPosition{});
    require(
        place.longitude_deg >= 0 && place.longitude_deg < 360 && std::abs(place.latitude_deg) <= 90,
        "a position");
  }
}

}  // namespace teravox::fuzz
