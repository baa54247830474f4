#include "common/rendering/partial_image.hpp"

#include <algorithm>

namespace teravox {

namespace {

/// The rows' columns, the rough places, their rays and the bundles follow it.
struct PackedHeader {
  RenderMode mode;
  Range rows;
  Index rough;
  Index rough_values;
};

template <class T>
std::byte* write(std::byte* target, const T* values, Index count) {
  return std::copy_n(reinterpret_cast<const std::byte*>(values), count * Index{sizeof(T)}, target);
}

template <class T>
std::byte* read(std::byte* source, T* values, Index count) {
  std::copy_n(source, count * Index{sizeof(T)}, reinterpret_cast<std::byte*>(values));
  return source + count * Index{sizeof(T)};
}

}  // namespace

const float* PartialImage::rays_at(Place place) const {
  const auto found = std::ranges::lower_bound(rough, place);
  if (found == rough.end() || *found != place) return nullptr;
  return &rough_rays[(found - rough.begin()) * rough_size()];
}

PartialImage PartialImage::cut(Range rows) const {
  const auto first = std::ranges::lower_bound(rough, rows.begin, {}, &Place::row);
  const auto last = std::ranges::lower_bound(first, rough.end(), rows.end, {}, &Place::row);
  const auto rays_from = [this](auto place) {
    return rough_rays.begin() + (place - rough.begin()) * rough_size();
  };
  return {bundles.cut(rows), {first, last}, {rays_from(first), rays_from(last)}};
}

PartialImage PartialImage::joined(const std::vector<PartialImage>& strips) {
  if (strips.size() == 1) return strips.front();
  std::vector<SubFrame> bundles;
  bundles.reserve(strips.size());
  for (const PartialImage& strip : strips) bundles.push_back(strip.bundles);
  PartialImage whole{SubFrame::covering(bundles)};
  float* values = whole.bundles.values().data();
  for (const PartialImage& strip : strips) {
    values = std::ranges::copy(strip.bundles.values(), values).out;
    whole.rough.insert(whole.rough.end(), strip.rough.begin(), strip.rough.end());
    whole.rough_rays.insert(whole.rough_rays.end(), strip.rough_rays.begin(),
                            strip.rough_rays.end());
  }
  return whole;
}

Index PartialImage::packed_size() const {
  return static_cast<Index>(sizeof(PackedHeader) + bundles.layout().size() * sizeof(Range) +
                            rough.size() * sizeof(Place) + rough_rays.size() * sizeof(float) +
                            bundles.values().size_bytes());
}

void PartialImage::pack_into(std::byte* target) const {
  const PackedHeader header{bundles.mode(), bundles.rows(), std::ssize(rough),
                            std::ssize(rough_rays)};
  target = write(target, &header, 1);
  for (const FrameRow& row : bundles.layout()) target = write(target, &row.columns, 1);
  target = write(target, rough.data(), header.rough);
  target = write(target, rough_rays.data(), header.rough_values);
  write(target, bundles.values().data(), std::ssize(bundles.values()));
}

Bytes PartialImage::packed() const {
  Bytes bytes(static_cast<std::size_t>(packed_size()));
  pack_into(bytes.data());
  return bytes;
}

PartialImage PartialImage::seen_in(const std::shared_ptr<std::byte>& packed) {
  PackedHeader header{};
  std::byte* source = read(packed.get(), &header, 1);
  std::vector<Range> columns(static_cast<std::size_t>(header.rows.size()));
  PartialImage image;
  image.rough.resize(static_cast<std::size_t>(header.rough));
  image.rough_rays.resize(static_cast<std::size_t>(header.rough_values));
  source = read(source, columns.data(), header.rows.size());
  source = read(source, image.rough.data(), header.rough);
  source = read(source, image.rough_rays.data(), header.rough_values);
  image.bundles = SubFrame({header.mode, header.rows.begin, columns},
                           {packed, reinterpret_cast<float*>(source)});
  return image;
}

PartialImage PartialImage::seen_in(Bytes packed) {
  const auto owner = std::make_shared<Bytes>(std::move(packed));
  return seen_in(std::shared_ptr<std::byte>(owner, owner->data()));
}

}  // namespace teravox
