#include "common/formats/cubes/matches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "common/astro/lining_up.hpp"
#include "common/astro/spectral.hpp"
#include "common/astro/times.hpp"
#include "common/astro/units.hpp"
#include "common/astro/wcs_cards.hpp"
#include "common/base/text.hpp"
#include "common/formats/cubes/described_reader.hpp"

namespace teravox {
namespace {

/// What is kept of each file's header.
struct Match {
  MatchedFile file;
  std::vector<std::string> parts = {};
  bool allows_seeking = true;
  std::optional<double> spectral = {};  ///< This is where an image lies in the band, in SI units.
  StatedTimes times = {};
  std::optional<Beam> beam = {};
  std::optional<double> width = {};  ///< This is that of its channel, in the unit of `spectral`.
};

/// Returns the spectral type of the value that place_in_band() gives.
std::string type_in_band(const CubeMetadata& image) {
  return image.wcs->channel_type().empty() ? "FREQ" : image.wcs->channel_type();
}

std::optional<double> place_in_band(const CubeMetadata& image) {
  if (!image.wcs->channel_type().empty()) return image.wcs->spectral_at(0);
  return image.image_frequency_hz ? image.image_frequency_hz : image.file_header->number("FREQ");
}

std::optional<double> width_in_band(const CubeMetadata& image) {
  if (image.wcs->channel_type().empty()) return std::nullopt;
  const std::optional<double> low = image.wcs->spectral_at(-0.5);
  const std::optional<double> high = image.wcs->spectral_at(0.5);
  return low && high ? std::optional(std::abs(*high - *low)) : std::nullopt;
}

bool have_one_unit(const std::string& first, const std::string& second) {
  const std::optional<Unit> unit = first == second ? std::nullopt : parse_unit(first);
  return first == second ||
         (unit && std::abs(unit_size(second, unit->name).value_or(0) - 1) < 1e-9);
}

/// Returns "" if two files can be parts of one cube or series.
std::string difference_between(const CubeMetadata& other, const CubeMetadata& first) {
  if (other.box != first.box)
    return fmt::format("it has {} voxels, and not {}", shape_text(other.box.shape()),
                       shape_text(first.box.shape()));
  if (series_axis(other.axes->coordinates.cards, other.axes->map) != AxisMap::none)
    return "it is a series by itself";
  const Wcs& own = *other.wcs;
  if (own.has_sky() != first.wcs->has_sky()) return "only one of them has sky coordinates";
  const LiningUp found = line_up(other, first);
  if (!found.map) return found.obstacle;
  if (*found.map != VoxelMap{}) return "its voxels are shifted or reversed";
  if (!have_one_unit(first.unit, other.unit))
    return fmt::format("it is in '{}', and not '{}'", other.unit, first.unit);
  if (other.observation.text("STOKES") != first.observation.text("STOKES"))
    return "it is of another Stokes plane";
  if (other.box.end.z > 1) return "";
  if (type_in_band(other) != type_in_band(first) || own.specsys() != first.wcs->specsys())
    return "its spectral axis has another type or frame";
  const bool is_of_another_line = is_relative_to_rest(type_in_band(other)) &&
                                  own.rest_frequency_hz() != first.wcs->rest_frequency_hz();
  return is_of_another_line ? "its velocity is that of another line" : "";
}

void read_match(const CubeOrigin& pattern, const CubeMetadata& first, Match& match) {
  const auto reader = open_cube(pattern.of(match.file));
  const CubeMetadata cube = reader->metadata();
  if (const std::string difference = difference_between(cube, first); !difference.empty())
    throw Error(fmt::format("{} does not go with {}: {}; narrow the pattern, or regrid it",
                            cube.name, first.name, difference));
  match.file.identity = reader->identity();
  match.file.plain = reader->plain_image();
  match = {match.file,          reader->parts(),          reader->allows_seeking(),
           place_in_band(cube), stated_times(*cube.axes), cube.beams.typical,
           width_in_band(cube)};
}

/// Puts the files in order of a value, and returns those. Returns nothing, and changes nothing, if
/// one is missing or two are equal.
template <class Value>
std::vector<double> sort_by(std::vector<Match>& matches, Value value_of) {
  std::vector<double> values;
  for (const Match& match : matches) {
    const std::optional<double> value = value_of(match);
    if (!value || !std::isfinite(*value)) return {};
    values.push_back(*value);
  }
  std::ranges::sort(values);
  if (std::ranges::adjacent_find(values) != values.end()) return {};
  std::ranges::sort(matches, {}, value_of);
  return values;
}

/// Returns a name with zeros after each decimal fraction, so that 0.5 comes after 0.25.
std::string with_long_fractions(const std::string& name) {
  constexpr std::size_t places = 20;
  constexpr const char* digits = "0123456789";
  std::string padded = name;
  for (std::size_t at = padded.find('.', 1); at != std::string::npos;
       at = padded.find('.', at + 1)) {
    const std::size_t end = lesser(padded.size(), padded.find_first_not_of(digits, at + 1));
    if (end > at + 1 && end - at < places && padded.find_first_of(digits, at - 1) == at - 1)
      padded.insert(end, places - (end - at), '0');
  }
  return padded;
}

/// Reads 1.25 as one number, unless that makes two names equal, as it does 1.1 and 1.10.
void sort_by_decimals(std::vector<Match>& matches, std::vector<std::string>& warnings) {
  const auto name_of = [](const Match& match) { return with_long_fractions(match.file.name); };
  std::set<std::string> names;
  for (const Match& match : matches) names.insert(name_of(match));
  if (names.size() < matches.size() ||
      std::ranges::is_sorted(matches, is_before_by_numbers, name_of))
    return;
  std::ranges::stable_sort(matches, is_before_by_numbers, name_of);
  warnings.emplace_back(
      "the files are in the order of their names, in which a point between digits is taken as a "
      "decimal point");
}

/// Returns the seconds from MJD 0, or nothing if the files stay in the order of their names.
std::vector<double> sort_by_time(std::vector<Match>& matches, std::vector<std::string>& warnings) {
  bool has_any = false;
  for (std::size_t source = 0; source < StatedTimes().size(); ++source) {
    const auto time_of = [source](const Match& match) { return match.times.at(source); };
    if (std::vector<double> times = sort_by(matches, time_of); !times.empty()) return times;
    has_any = has_any || std::ranges::any_of(
                             matches, [&](const Match& one) { return time_of(one).has_value(); });
  }
  sort_by_decimals(matches, warnings);
  if (has_any)
    warnings.emplace_back(
        "some of the files have the same time, or none, so all are taken in the order of their "
        "names");
  return {};
}

void describe_snapshots(std::vector<Match>& matches, ImageDescription& stack) {
  const std::vector<double> times = sort_by_time(matches, stack.warnings);
  if (times.empty()) return;
  // A header seldom gives a time to better than a millisecond.
  const double step = (times.back() - times.front()) / static_cast<double>(times.size() - 1);
  for (std::size_t index = 0; index < times.size(); ++index) {
    if (std::abs(times.front() + static_cast<double>(index) * step - times[index]) >
        lesser(0.01 * step, 1e-3 + 1e-6 * step)) {
      stack.warnings.emplace_back(
          "the images are in order of time, but unevenly spaced, so z has no coordinates");
      return;
    }
  }
  stack.set_axis(z_axis, "TIME", "s", 0, 0, step);
  stack.set_number("MJDREF", times.front() / seconds_in_a_day);
}

/// Returns false if all the images lie at one place in the band, or say nothing of it.
bool describe_channels(const std::string& type, std::vector<Match>& matches,
                       ImageDescription& stack) {
  if (std::ranges::count(matches, matches.front().spectral, &Match::spectral) ==
      std::ssize(matches))
    return false;
  const double sign = is_among(type, {"FREQ", "ENER", "WAVN"}) ? 1 : -1;
  std::vector<double> values = sort_by(matches, [sign](const Match& match) {
    return match.spectral ? std::optional(sign * *match.spectral) : std::nullopt;
  });
  if (values.empty()) {
    std::ranges::stable_sort(matches, {}, &Match::spectral);
    const auto twin = std::ranges::adjacent_find(matches, {}, &Match::spectral);
    throw Error(
        matches.front().spectral
            ? fmt::format("{} and {} have the same frequency, though others differ; narrow the "
                          "pattern to one image for each channel",
                          printable(twin->file.name), printable((twin + 1)->file.name))
            : printable(matches.front().file.name) +
                  " has no frequency, though others do; narrow the pattern");
  }
  for (double& value : values) value *= sign;
  stack.set_spectral_axis(z_axis, type, values);
  const double spacing = std::abs(values[1] - values[0]);
  if (!are_even(values)) {
    stack.warnings.emplace_back(
        "the images are unevenly spaced in the band, so a channel is taken to reach halfway to its "
        "neighbours; a sum over channels then counts the gaps too");
  } else if (const double width = matches.front().width.value_or(spacing);
             std::abs(width - spacing) > 0.01 * spacing) {
    stack.warnings.push_back(
        fmt::format("the images lie {:.3g} times as far apart in the band as each is wide; a sum "
                    "over channels takes each to be as wide as that spacing",
                    spacing / width));
  }
  return true;
}

Beams beams_of(const std::vector<Match>& matches) {
  Beams beams;
  for (const Match& match : matches) beams.per_channel.push_back(match.beam.value_or(Beam{}));
  beams.typical = beams.typical_of({0, std::ssize(matches)});
  const auto is_typical = [&](const Beam& beam) {
    return beam.major_deg == beams.typical->major_deg &&
           beam.minor_deg == beams.typical->minor_deg &&
           beam.position_angle_deg == beams.typical->position_angle_deg;
  };
  if (!beams.typical || std::ranges::all_of(beams.per_channel, is_typical))
    beams.per_channel.clear();
  return beams;
}

CubeMetadata stack_of(const CubeMetadata& first, std::vector<Match>& matches) {
  ImageDescription stack{{first.box.end.x, first.box.end.y, std::ssize(matches)},
                         arrange_axes(first.wcs->cards(), {x_axis, y_axis, no_axis})};
  stack.cards.append(brightness_cards(first, {0, 1}));
  stack.warnings = first.warnings;
  const bool has_channels = describe_channels(type_in_band(first), matches, stack);
  if (!has_channels) describe_snapshots(matches, stack);
  CubeMetadata cube = metadata_of_image(stack, {stack.lengths, {0, 0, 0}, memory_order});
  cube.observation = first.observation;
  cube.beams = beams_of(matches);
  if (const std::optional<double> place = place_in_band(first);
      !has_channels && place &&
      (first.wcs->rest_frequency_hz() || !is_relative_to_rest(type_in_band(first))))
    cube.image_frequency_hz =
        convert_spectral(*place, type_in_band(first), "FREQ", first.wcs->rest_frequency_hz());
  std::ranges::copy(first.coordinate_warnings, std::back_inserter(cube.coordinate_warnings));
  return cube;
}

/// WSClean writes the mean of all channels beside them, under a name that their pattern matches.
void leave_out_the_mean(std::vector<MatchedFile>& files, std::vector<std::string>& warnings) {
  const auto is_mean = [](const MatchedFile& file) {
    return std::filesystem::path(file.name).filename().string().find("-MFS-") != std::string::npos;
  };
  if (files.size() < 2 || std::ranges::count_if(files, is_mean) != 1) return;
  warnings.push_back(printable(std::ranges::find_if(files, is_mean)->name) +
                     " is left out, since its name says that it is the mean of the channels");
  std::erase_if(files, is_mean);
}

}  // namespace

MatchedCubes read_matches(const CubeOrigin& pattern, std::vector<MatchedFile> files,
                          ThreadPool& pool, const std::function<void(Index done)>& checkpoint) {
  MatchedCubes all;
  leave_out_the_mean(files, all.warnings);
  std::ranges::stable_sort(files, is_before_by_numbers, &MatchedFile::name);
  const auto first_reader = open_cube(pattern.of(files.front()));
  const CubeMetadata first = first_reader->metadata();
  all.format = first_reader->format();
  std::vector<Match> matches;
  matches.reserve(files.size());
  for (MatchedFile& file : files) matches.push_back({std::move(file)});
  const Index batch = 16 * Index{pool.size()};
  for (Index done = 0; done < std::ssize(matches); done += batch) {
    checkpoint(done);
    pool.for_each(lesser(batch, std::ssize(matches) - done), [&](Index index, int /*worker*/) {
      read_match(pattern, first, matches[done + index]);
    });
  }

  if (first.box.end.z == 1 && matches.size() > 1) {
    all.stack = stack_of(first, matches);
    all.stack->name = printable(pattern.name);
    std::ranges::copy(all.warnings, std::back_inserter(all.stack->warnings));
  } else {
    const std::vector<double> times = sort_by_time(matches, all.warnings);
    for (std::size_t step = 0; step < matches.size(); ++step)
      // A double that counts from MJD 0 is good to a microsecond.
      all.times.push_back(times.empty() ? static_cast<double>(step)
                                        : std::round(1e5 * (times[step] - times[0])) / 1e5);
    if (std::ranges::adjacent_find(all.times) != all.times.end()) {
      for (std::size_t step = 0; step < times.size(); ++step)
        all.times[step] = times[step] - times[0];
    }
  }
  for (Match& match : matches) {
    all.allows_seeking = all.allows_seeking && match.allows_seeking;
    std::ranges::copy(match.parts, std::back_inserter(all.parts));
  }
  all.identity = joint_identity_of(all.parts);
  for (Match& match : matches) {
    // Otherwise what was read of an older file would pass for current from now on.
    if (joint_identity_of(match.parts) != match.file.identity.file)
      throw changed_while_read(match.file.name);
    all.files.push_back(std::move(match.file));
  }
  return all;
}

}  // namespace teravox
