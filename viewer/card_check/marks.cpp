#include "viewer/card_check/marks.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <regex>

namespace teravox::card_check {
namespace {

struct Mark {
  const char* job;
  double reads;
  const char* kernels;  ///< These two are patterns for the names of timings.
  const char* requests;
};

constexpr std::array<Mark, 5> marks{{{"mean and std", 1.2, "moments", "stats"},
                                     {"histogram", 1.5, "histogram", "histogram"},
                                     {"exact median", 2, "bracket", "median"},
                                     {"maximum frame", 1.5, "maximum_near_.", "frame_mip_near_."},
                                     {"colour frame", 2.5, "colour_near_.", "frame_fog_near_."}}};

std::optional<double> slowest(const JsonTree& parts, const char* part, const char* pattern) {
  if (!parts.contains(part) || !parts[part].contains("timings")) return std::nullopt;
  std::optional<double> most;
  for (const auto& [name, timing] : parts[part]["timings"].items()) {
    if (std::regex_match(name, std::regex(pattern)))
      most = std::max(most.value_or(0), timing["reads"].get<double>());
  }
  return most;
}

}  // namespace

JsonTree judge_marks(const JsonTree& parts) {
  JsonTree judged = JsonTree::array();
  for (const Mark& mark : marks) {
    const auto kernel = slowest(parts, "kernels", mark.kernels);
    const auto request = slowest(parts, "requests", mark.requests);
    if (!kernel && !request) continue;
    judged.push_back({{"job", mark.job},
                      {"mark", mark.reads},
                      {"kernel_reads", kernel ? JsonTree(*kernel) : JsonTree()},
                      {"request_reads", request ? JsonTree(*request) : JsonTree()},
                      {"met", (request ? *request : *kernel) <= mark.reads}});
  }
  return judged;
}

}  // namespace teravox::card_check
