#include "common/performance/machine.hpp"

#include "common/base/error.hpp"

namespace teravox {

void Machine::for_each_figure(const std::function<void(const std::string&, double&)>& visit) {
  visit("clients", clients);
  visit("clients_per_node", clients_per_node);
  visit("client_memory_bytes", client_memory_bytes);
  for (const auto& [name, rate] : {std::pair{"disk", &disk_bytes_per_s},
                                   {"decode", &decode_bytes_per_s},
                                   {"stats", &stats_bytes_per_s},
                                   {"histogram", &histogram_bytes_per_s},
                                   {"median", &median_bytes_per_s},
                                   {"copy", &copy_bytes_per_s},
                                   {"blend", &blend_bytes_per_s},
                                   {"quantise", &quantise_bytes_per_s},
                                   {"server_blend", &server_blend_bytes_per_s}}) {
    visit(name + std::string("_bytes_per_s"), *rate);
  }
  for (const auto& [name, mode] : {std::pair{"mip_s_per_", &maximum}, {"tf_s_per_", &colour}}) {
    for (std::size_t term = 0; term < cast_terms.size(); ++term)
      visit(name + std::string(cast_terms[term]), mode->cast[term]);
    for (std::size_t term = 0; term < finish_terms.size(); ++term)
      visit(name + std::string(finish_terms[term]), mode->finish[term]);
  }
  for (const auto& [name, codec] : {std::pair{"zstd", &zstd}, {"jpeg", &jpeg}}) {
    visit(name + std::string("_pixels_per_s"), codec->pixels_per_s);
    visit(name + std::string("_bytes_per_pixel"), codec->bytes_per_pixel);
  }
  visit("message_s", message_s);
  for (const auto& [name, link] : {std::pair{"within_node", &within_node},
                                   {"between_nodes", &between_nodes},
                                   {"to_server", &to_server},
                                   {"to_caller", &to_caller}}) {
    visit(name + std::string("_latency_s"), link->latency_s);
    visit(name + std::string("_bytes_per_s"), link->bytes_per_s);
  }
}

void Machine::check() {
  for_each_figure([](const std::string& name, double value) {
    if (name.starts_with("clients")) {
      if (!(value >= 1 && value <= 1e6 && value == std::floor(value)))
        throw Error(name + " must be a whole number from 1 to 1e6");
    } else if (name.ends_with("_per_s") || name.ends_with("_bytes")) {
      if (!(value >= 1 && value <= 1e18)) throw Error(name + " must be from 1 to 1e18");
    } else if (!(value >= 0 && value <= 1e3)) {
      throw Error(name + " must be from 0 to 1000");
    }
  });
}

void Machine::assume_card(const Card& assumed) {
  const double reading = Card::memory_efficiency * assumed.memory_bytes_per_s;
  if (backend != "cuda") {
    const auto rate_at = [&](double instructions_per_voxel) {
      return lesser(reading, Card::issue_efficiency * assumed.instructions_per_s * sizeof(float) /
                                 instructions_per_voxel);
    };
    stats_bytes_per_s = rate_at(voxel_instructions.summary);
    histogram_bytes_per_s = rate_at(voxel_instructions.histogram);
    median_bytes_per_s = rate_at(voxel_instructions.bracket);
    card = assumed;
    return;
  }
  const double gain = reading / stats_bytes_per_s;
  for (double* rate : {&stats_bytes_per_s, &histogram_bytes_per_s, &median_bytes_per_s})
    *rate *= gain;
  for (ModeCosts* mode : {&maximum, &colour}) {
    // The first term is for each ray, and is mostly the host's work.
    for (std::size_t term = 1; term < cast_terms.size(); ++term) mode->cast[term] /= gain;
  }
}

}  // namespace teravox
