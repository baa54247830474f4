#include "common/formats/images/fits_writer.hpp"

#include <endian.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/base/error.hpp"
#include "common/formats/fits_layout.hpp"

namespace teravox {
namespace {

std::uint32_t as_integer(std::uint32_t float_bits) {
  const auto value = std::bit_cast<float>(float_bits);
  return std::abs(value) < 0x1p31F ? static_cast<std::uint32_t>(static_cast<std::int32_t>(value))
                                   : 0;
}

}  // namespace

HeaderCards image_header(const std::vector<Index>& shape, const HeaderCards& cards,
                         bool is_extension, Stored stored) {
  HeaderCards header;
  if (is_extension) {
    header.set_text("XTENSION", "IMAGE");
  } else {
    header.set_flag("SIMPLE", true);
  }
  header.set_integer("BITPIX", stored == Stored::as_floats ? -32 : 32);
  header.set_integer("NAXIS", std::ssize(shape));
  for (int axis = 0; axis < std::ssize(shape); ++axis)
    header.set_integer(axis_key("NAXIS", axis), shape[axis]);
  if (is_extension) {
    header.set_integer("PCOUNT", 0);
    header.set_integer("GCOUNT", 1);
  } else {
    header.set_flag("EXTEND", true);
  }
  header.append(cards);
  return header;
}

void FitsWriter::begin_image(const std::vector<Index>& shape, const HeaderCards& cards) {
  Index bytes = shape.empty() ? 0 : sizeof(float);
  for (const Index length : shape) bytes *= length;
  file_.require_room(static_cast<double>(bytes));
  begin_unit(image_header(shape, cards, has_primary_, stored_), bytes);
}

void FitsWriter::append_extensions(std::string_view bytes) {
  end_unit();
  file_.write(bytes);
}

void FitsWriter::write_native(std::string_view floats) {
  constexpr std::size_t batch_bytes = 1U << 18U;
  std::vector<std::uint32_t> words;
  for (std::size_t first = 0; first < floats.size(); first += batch_bytes) {
    const std::string_view some = floats.substr(first, batch_bytes);
    words.resize(some.size() / sizeof(float));
    std::memcpy(words.data(), some.data(), words.size() * sizeof(float));
    if (stored_ == Stored::as_integers) std::ranges::transform(words, words.begin(), as_integer);
    for (std::uint32_t& word : words) word = htobe32(word);
    file_.write({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(float)});
  }
  written_bytes_ += std::ssize(floats);
}

void FitsWriter::commit() {
  end_unit();
  file_.commit();
}

void FitsWriter::begin_unit(const HeaderCards& header, Index data_bytes) {
  end_unit();
  file_.write(header.bytes());
  has_primary_ = true;
  data_bytes_ = data_bytes;
}

void FitsWriter::end_unit() {
  if (written_bytes_ != data_bytes_)
    throw Error("internal error: a FITS image got the wrong number of values");
  file_.write(
      std::string(static_cast<std::size_t>(padded_to_blocks(data_bytes_) - data_bytes_), '\0'));
  data_bytes_ = 0;
  written_bytes_ = 0;
}

}  // namespace teravox
