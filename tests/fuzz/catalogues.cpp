// libFuzzer's entry for the catalogue readers. TERAVOX_FUZZ_PREFIX, such as "<", keeps it to a
// format.
#include <sys/mman.h>
#include <unistd.h>
#include <cmath>
#include <cstdlib>

#include "common/formats/catalogues/catalogue.hpp"
#include "common/host/descriptor.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace teravox;
  static const char* const prefix =
      std::getenv("TERAVOX_FUZZ_PREFIX");  // NOLINT(concurrency-mt-unsafe)
  const std::string bytes = (prefix == nullptr ? "" : prefix) + std::string(data, data + size);
  const Descriptor file(memfd_create("catalogue", 0));
  if (write(file.number(), bytes.data(), bytes.size()) != std::ssize(bytes)) std::abort();
  try {
    Catalogue catalogue(file.path(), "fuzzed", {.velocity_unit = "kms", .convention = "VRAD"});
    if (!best_for(catalogue.table().fields, Role::velocity).empty()) catalogue.find_velocity();
    while (catalogue.next()) {
      for (int column = 0; column < std::ssize(catalogue.table().fields); ++column)
        static_cast<void>(catalogue.table().text(column));
      static_cast<void>(catalogue.velocity("VOPT"));
      const SkyPosition place = catalogue.position().value_or(SkyPosition{});
      if (!(place.longitude_deg >= 0 && place.longitude_deg < 360 &&
            std::abs(place.latitude_deg) <= 90))
        std::abort();
    }
  } catch (const Error&) {
    return 0;  // A refusal is a good outcome. Any other exception is not.
  }
  return 0;
}
