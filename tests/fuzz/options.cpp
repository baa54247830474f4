// Fuzzes all that people type: every option of every command, sizes, and the URL of a service.

#include "common/astro/units.hpp"
#include "common/base/text.hpp"
#include "common/commands/option_table.hpp"
#include "common/protocol/service_url.hpp"
#include "tests/fuzz/target.hpp"

namespace teravox::fuzz {

std::vector<std::string> seeds() {
  return {"-2.5e-7",
          "5,6,7",
          "640x480",
          "12h30m00.5s,-00°30′,1200km/s",
          "12:30:00,187.5deg,40arcsec",
          "1:9,:,1.4GHz~21cm",
          "1.5GiB",
          "10**(-20)*erg/(s cm^{2} Å)",
          "30\",0.5',5°",
          "teravox://[::1]:80/?token=ab&sha256=cd"};
}

void try_input(const std::string& bytes) {
  static_cast<void>(parse_size(bytes));
  if (const auto unit = parse_unit(bytes); unit && unit->name.size() < 100)
    require(parse_unit(unit->name).has_value(), "a unit's standard name can be read");
  if (const auto url = ServiceUrl::parse(bytes)) static_cast<void>(url->text());
  // Options with one placeholder share a syntax, and each refusal is slow under the sanitizers.
  std::set<std::string> tried;
  for (const OptionList& table : option_tables()) {
    for (const Option& option : table.options) {
      if (!tried.insert(option.placeholder).second) continue;
      const std::unique_ptr<Option::Message> request(table.defaults->New());
      try {
        option.parse(*request, bytes);
      } catch (const Error&) {
        continue;
      }
      const std::string printed = option.print(*request).value_or("");
      request->Clear();
      try {
        option.parse(*request, printed);
      } catch (const Error& error) {
        require(false, option.name + " prints what it cannot read: " + error.what());
      }
    }
  }
}

}  // namespace teravox::fuzz
