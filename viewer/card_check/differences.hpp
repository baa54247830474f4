// Compares what a command gave on two back ends. Each function describes the first difference that
// rounding cannot explain, or gives an empty string.
#pragma once

#include <string>

#include "viewer/files/json_file.hpp"

namespace teravox::card_check {

/// Times, and fields that describe the service, are left out.
std::string difference_in_reports(const JsonTree& got, const JsonTree& wanted);

/// Takes FITS images, PNG pictures, CSV tables, and any other file byte by byte.
std::string difference_in_files(const std::string& got_path, const std::string& wanted_path);

}  // namespace teravox::card_check
