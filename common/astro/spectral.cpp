#include "common/astro/spectral.hpp"

#include <fmt/format.h>
#include <spx.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "common/astro/units.hpp"
#include "common/base/error.hpp"

namespace teravox {
namespace {

struct SpectralType {
  const char* name;
  const char* unit;
  double spxprm::* value;
  bool is_relative;  ///< To a rest frequency.
};

constexpr std::array<SpectralType, 10> types{{
    {"FREQ", "Hz", &spxprm::freq, false},
    {"ENER", "J", &spxprm::ener, false},
    {"WAVN", "m-1", &spxprm::wavn, false},
    {"WAVE", "m", &spxprm::wave, false},
    {"AWAV", "m", &spxprm::awav, false},
    {"VRAD", "m/s", &spxprm::vrad, true},
    {"VOPT", "m/s", &spxprm::vopt, true},
    {"VELO", "m/s", &spxprm::velo, true},
    {"ZOPT", "", &spxprm::zopt, true},
    {"BETA", "", &spxprm::beta, true},
}};

const SpectralType* find_type(const std::string& name) {
  const auto* type = std::ranges::find(types, name, &SpectralType::name);
  return type == types.end() ? nullptr : type;
}

}  // namespace

const char* spectral_unit(const std::string& type) {
  const SpectralType* found = find_type(type);
  return found == nullptr ? nullptr : found->unit;
}

std::string spectral_type_in(std::string_view unit) {
  const std::optional<Unit> parsed = parse_unit(unit);
  const auto* const type = std::ranges::find_if(types, [&](const SpectralType& one) {
    return parsed && *one.unit != '\0' && parsed->in(one.unit);
  });
  return type == types.end() ? "" : type->name;
}

std::string usual_velocity_type(const std::string& type) {
  return type == "WAVE" || type == "AWAV" || type == "ZOPT" ? "VOPT" : "VRAD";
}

bool is_relative_to_rest(const std::string& type) {
  const SpectralType* found = find_type(type);
  return found != nullptr && found->is_relative;
}

double convert_spectral(double value, const std::string& from, const std::string& to,
                        std::optional<double> rest_frequency_hz) {
  if (from == to) return value;
  const SpectralType* source = find_type(from);
  const SpectralType* target = find_type(to);
  if (source == nullptr || target == nullptr)
    throw Error(fmt::format("cannot convert {} to {}", from, to));
  if (source->is_relative != target->is_relative && !rest_frequency_hz) {
    throw Error(
        fmt::format("converting {} to {} needs a rest frequency, and the header has none; give "
                    "--rest-freq, such as 1.420405752GHz for HI, or keep to {}",
                    from, to, source->is_relative ? "velocities" : "frequencies and wavelengths"));
  }
  // Between two velocity conventions the rest frequency cancels, so any will do.
  spxprm all{};
  const int status = specx(source->name, value, rest_frequency_hz.value_or(1e9), 0, &all);
  std::free(all.err);  // NOLINT(*-no-malloc): wcslib allocated it.
  return status == 0 ? all.*target->value : std::nan("");
}

}  // namespace teravox
