// Reads and checks a header before CFITSIO sees it, since some damage would crash CFITSIO.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "common/base/host_device.hpp"

namespace teravox {

/// Reads at an offset, and returns the number of bytes read.
using ReadSome = std::function<Index(Index offset, std::span<std::byte> bytes)>;

/// Returns the blocks of the header at this offset, as they are stored. The result is empty where
/// no HDU starts, or where the header has no end.
std::string read_header(const ReadSome& read_some, Index offset);

/// Says what is wrong with the extension at this offset. The result is empty if CFITSIO may be
/// shown it, or if no extension starts there.
std::string fault_of_extension(const ReadSome& read_some, Index offset);

}  // namespace teravox
