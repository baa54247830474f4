// Fuzzes the readers of views, transfer functions and machine files.

#include <fstream>
#include <sstream>

#include "common/formats/settings/transfer_function_file.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/sample_files.hpp"
#include "viewer/files/machine_file.hpp"
#include "viewer/gui/model/view_file.hpp"

namespace teravox::fuzz {

std::vector<std::string> seeds() {
  std::vector<std::string> all;
  for (const char* name : {"/view-1.json", "/transfer-function-1.json", "/machine-1.json"}) {
    std::ostringstream bytes;
    bytes << std::ifstream(TERAVOX_RELEASED + std::string(name)).rdbuf();
    all.push_back(bytes.str());
  }
  return all;
}

/// What is read must be written in a form that reads as the same again.
void try_input(const std::string& bytes) {
  const Descriptor file = file_of(bytes);
  const auto round_trip = [&](auto read, auto write) {
    const std::string text = write(read(file.path()));
    try {
      require(write(read(file_of(text).path())) == text, "a second reading of " + text);
    } catch (const Error& error) {
      require(false, error.what());
    }
  };
  if (bytes.find("teravox-view") != std::string::npos)
    return round_trip(gui::read_view, gui::view_text);
  if (bytes.find("teravox_machine") != std::string::npos)
    return round_trip(read_machine, machine_text);
  round_trip(read_transfer_function, transfer_function_text);
}

}  // namespace teravox::fuzz
