#include "common/host/cards.hpp"

#include <filesystem>
#include <fstream>

namespace teravox {

bool has_nvidia_card(const std::string& root) {
  const auto word_in = [](const std::filesystem::path& path) {
    std::string word;
    std::ifstream(path) >> word;
    return word;
  };
  std::error_code no_bus;
  for (const auto& device :
       std::filesystem::directory_iterator(root + "/sys/bus/pci/devices", no_bus)) {
    if (word_in(device.path() / "vendor") == "0x10de" &&
        word_in(device.path() / "class").starts_with("0x03"))
      return true;
  }
  return false;
}

}  // namespace teravox
