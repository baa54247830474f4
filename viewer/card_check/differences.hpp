// Compares what a command gave on two back ends. Each function describes the first difference that
// rounding cannot explain, or gives an empty string.
#pragma once

#include <string>

#include "common/formats/settings/json_file.hpp"

namespace teravox::card_check {

/// Times, and fields that describe the service, are not compared.
std::string difference_in_reports(const JsonTree& got, const JsonTree& wanted);

/// Compares FITS images, PNG pictures and CSV tables by value, and other files byte by byte.
std::string difference_in_files(const std::string& got_path, const std::string& wanted_path);

}  // namespace teravox::card_check
