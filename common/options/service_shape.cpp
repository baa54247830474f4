#include "common/options/service_shape.hpp"

namespace teravox {

void ServiceShape::declare(Options& options) {
  const auto add = [&](const std::string& name, const char* placeholder, const char* help,
                       const Reader& read) {
    options.value(name, placeholder, help, [this, name, read](const std::string& text) {
      read(text);
      as_given.push_back(name + '=' + text);
    });
  };
  add("--clients", "N", "Processing clients, as threads (default: one for each GPU, else one)",
      [this](const std::string& text) { clients = static_cast<int>(read_integer(text, 1, 1024)); });
  add("--threads", "N", "Threads of each client (default: its share of the cores)",
      [this](const std::string& text) { threads = static_cast<int>(read_integer(text, 1, 4096)); });
  add("--ranks-per-node", "N",
      "Count each N clients as one node, for smc-bs (default: as they lie)",
      [this](const std::string& text) {
        ranks_per_node = static_cast<int>(read_integer(text, 1, 1 << 20));
      });
  add("--memory-limit", "SIZE", "The most memory that cubes may take in all, such as 16GB",
      [this](const std::string& text) { memory_limit = read_size(text); });
  using Mode = StorageOptions::Mode;
  options.choice<std::pair<Mode, std::string>>(
      "--storage",
      {{"auto", {Mode::automatic, "auto"}},
       {"resident", {Mode::resident, "resident"}},
       {"streamed", {Mode::streamed, "streamed"}}},
      "auto streams a cube that does not fit in memory, and resident refuses it",
      [this](const auto& chosen) {
        storage.mode = chosen.first;
        as_given.push_back("--storage=" + chosen.second);
      });
  add("--scratch", "FOLDER",
      "For derived cubes and other data that do not fit in memory (default: the temporary folder)",
      store_text(storage.scratch));
  add("--summary-cache", "FOLDER",
      "Where to keep a cube's statistics and reduced copy, for the next time it is opened",
      store_text(storage.summary_cache));
  add("--output-root", "FOLDER", "Where `export --on-service` may write (default: nowhere)",
      store_text(output_root));
  options.choice<std::string>("--backend", {{"auto", "auto"}, {"cpu", "cpu"}, {"cuda", "cuda"}},
                              "auto takes a GPU where there is one",
                              [this](const std::string& name) {
                                backend = name;
                                as_given.push_back("--backend=" + name);
                              });
}

}  // namespace teravox
