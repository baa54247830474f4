#include "common/formats/cubes/hdf5_contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>

#include "common/base/text.hpp"

namespace teravox {
namespace {

constexpr int most_hdf5_links = 16;
constexpr Index deepest_hdf5_group = 64;
constexpr Index most_hdf5_objects = 100'000;
constexpr std::size_t most_hdf5_attributes = 20'000;
constexpr std::size_t longest_hdf5_text = 4096;

void put_first(std::string_view path, std::deque<std::string>& names) {
  auto next = names.begin();
  for (const std::string_view part : split(path, '/')) {
    if (!part.empty() && part != ".") next = names.emplace(next, part) + 1;
  }
}

std::string hdf5_attribute_text(const Hdf5Id& attribute, const Hdf5Id& type) {
  if (H5Tis_variable_str(*type) > 0) {
    char* held = nullptr;
    if (H5Aread(*attribute, *type, static_cast<void*>(&held)) < 0 || held == nullptr) return "";
    std::string text(std::string_view(held).substr(0, longest_hdf5_text));
    H5free_memory(held);
    return text;
  }
  if (H5Tget_size(*type) > longest_hdf5_text) return "";
  std::string text(H5Tget_size(*type), '\0');
  return H5Aread(*attribute, *type, text.data()) < 0 ? "" : text.substr(0, text.find('\0'));
}

void add_hdf5_attribute(const Hdf5Id& attribute, const std::string& key, ImageDescription& image) {
  const Hdf5Id type(H5Aget_type(*attribute));
  const H5T_class_t kind = H5Tget_class(*type);
  if (kind == H5T_STRING)
    return image.cards.set_long_text(key, hdf5_attribute_text(attribute, type));
  double value = 0;
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) ||
      H5Aread(*attribute, H5T_NATIVE_DOUBLE, &value) < 0)
    return;
  if (kind == H5T_FLOAT || std::abs(value) > 0x1p53) return image.set_number(key, value);
  // IDIA's schema stores a logical value as a byte.
  if (H5Tget_size(*type) == 1 && (value == 0 || value == 1) && !key.starts_with('C'))
    return image.cards.set_flag(key, value == 1);
  image.cards.set_integer(key, static_cast<Index>(value));
}

bool can_be_a_key(std::string_view key) {
  return !key.empty() && key.size() <= 8 &&
         key.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == std::string::npos &&
         !is_among(key, {"END", "HISTORY", "COMMENT", "CONTINUE"});
}

/// Even to ask for the shape of a virtual dataset opens its sources, wherever they are.
bool has_values_elsewhere(const Hdf5Id& dataset) {
  if (!dataset.is_open() || H5Iget_type(*dataset) != H5I_DATASET) return false;
  const Hdf5Id creation(H5Dget_create_plist(*dataset));
  return H5Pget_layout(*creation) == H5D_VIRTUAL || H5Pget_external_count(*creation) > 0;
}

/// Says whether an attribute asks for stored values to be scaled, or for one to count as blank.
bool changes_values(const Hdf5Id& attribute, const std::string& name) {
  double value = 0;
  if (!is_among(name, {"scale_factor", "add_offset", "missing_value", "_FillValue", "BSCALE",
                       "BZERO", "BLANK"}))
    return false;
  if (H5Aread(*attribute, H5T_NATIVE_DOUBLE, &value) < 0) return true;
  if (is_among(name, {"scale_factor", "BSCALE"})) return value != 1;
  return is_among(name, {"add_offset", "BZERO"}) ? value != 0 : !std::isnan(value);
}

}  // namespace

std::optional<Hdf5Place> follow_hdf5_links(
    Hdf5Place named, const std::string& name,
    const std::function<std::string(const std::string& path)>& admit) {
  std::deque<std::string> names;
  put_first(std::exchange(named.path, ""), names);
  Hdf5Id file = open_hdf5_file(named.file, name);
  for (int links = 0; !names.empty();) {
    const std::string path = named.path + '/' + names.front();
    names.pop_front();
    H5L_info_t link{};
    if (H5Lget_info(*file, path.c_str(), &link, H5P_DEFAULT) < 0) return std::nullopt;
    if (link.type == H5L_TYPE_HARD) {
      named.path = path;
      continue;
    }
    if (++links > most_hdf5_links || link.u.val_size > longest_hdf5_text)
      throw Error(fmt::format("{}: its links go in a circle, or are over {} in a row", name,
                              most_hdf5_links));
    std::string value(link.u.val_size, '\0');
    if (H5Lget_val(*file, path.c_str(), value.data(), value.size(), H5P_DEFAULT) < 0)
      throw hdf5_failure(name);
    const char* target = value.c_str();
    if (link.type != H5L_TYPE_SOFT) {
      const char* other = nullptr;
      if (link.type != H5L_TYPE_EXTERNAL ||
          H5Lunpack_elink_val(value.data(), value.size(), nullptr, &other, &target) < 0)
        throw hdf5_failure(name);
      named = {admit(std::filesystem::path(named.file).parent_path() / other), ""};
      file = open_hdf5_file(named.file, name);
    }
    if (*target == '/') named.path.clear();
    put_first(target, names);
  }
  if (named.path.empty()) named.path = "/";
  return named;
}

void require_own_hdf5_values(const Hdf5Id& dataset, const std::string& name) {
  if (has_values_elsewhere(dataset))
    throw Error(name +
                ": the dataset is virtual, or has its values in other files; gather them with "
                "h5repack -l CONTI");
}

std::vector<Index> hdf5_lengths(const Hdf5Id& dataset) {
  if (!dataset.is_open() || H5Iget_type(*dataset) != H5I_DATASET || has_values_elsewhere(dataset))
    return {};
  const H5T_class_t kind = H5Tget_class(*Hdf5Id(H5Dget_type(*dataset)));
  std::array<hsize_t, H5S_MAX_RANK> lengths{};
  const int axes =
      H5Sget_simple_extent_dims(*Hdf5Id(H5Dget_space(*dataset)), lengths.data(), nullptr);
  if (axes < 1 || (kind != H5T_INTEGER && kind != H5T_FLOAT)) return {};
  return {lengths.rend() - axes, lengths.rend()};
}

std::vector<Dataset> hdf5_images(const Hdf5Id& file) {
  std::vector<std::string> paths;
  const auto note = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* into) {
    auto& found = *static_cast<std::vector<std::string>*>(into);
    if (link->type == H5L_TYPE_HARD) found.push_back('/' + std::string(name));
    const bool is_past_a_limit =
        std::ssize(found) >= most_hdf5_objects ||
        std::ranges::count(std::string_view(name), '/') >= deepest_hdf5_group;
    return herr_t{is_past_a_limit ? 1 : 0};
  };
  H5Lvisit(*file, H5_INDEX_NAME, H5_ITER_INC, note, &paths);
  std::vector<Dataset> images;
  for (const std::string& path : paths) {
    const std::vector<std::string_view> names = split(path, '/');
    if (names.size() > 3 && parse_integer(names[1]) &&
        is_among(names[2], {"Statistics", "PermutedData", "SwizzledData", "MipMaps"}))
      continue;
    const std::vector<Index> lengths = hdf5_lengths(open_hdf5_object(file, path));
    if (lengths.size() >= 2) images.push_back({static_cast<int>(images.size()), path, lengths});
    if (images.size() == most_listed_datasets) break;
  }
  return images;
}

void add_hdf5_attributes(const Hdf5Id& object, ImageDescription& image) {
  std::vector<std::string> names;
  const auto note = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* into) {
    auto& found = *static_cast<std::vector<std::string>*>(into);
    found.emplace_back(name);
    return herr_t{found.size() < most_hdf5_attributes ? 0 : 1};
  };
  H5Aiterate2(*object, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names);
  for (const std::string& name : names) {
    const Hdf5Id attribute(H5Aopen(*object, name.c_str(), H5P_DEFAULT));
    if (!attribute.is_open() ||
        H5Sget_simple_extent_npoints(*Hdf5Id(H5Aget_space(*attribute))) != 1)
      continue;
    // IDIA's group keeps the header of a FITS file, whose values have been scaled already.
    if (H5Iget_type(*object) == H5I_DATASET && changes_values(attribute, name))
      image.warnings.push_back(
          fmt::format("the attribute {} is not applied, so the values are those that are stored; "
                      "`teravox calc` can scale or blank them",
                      name));
    const std::string key = is_among(name, {"unit", "units"}) ? "BUNIT" : upper_case(name);
    if (can_be_a_key(key)) add_hdf5_attribute(attribute, key, image);
  }
}

}  // namespace teravox
