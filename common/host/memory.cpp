#include "common/host/memory.hpp"

#include <malloc.h>

#include <sys/mman.h>
#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <optional>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

constexpr Index unlimited = std::numeric_limits<Index>::max();

/// The number after the word `key`, or the file's first word if there is no key.
std::optional<Index> read_number(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  std::string word;
  while (!key.empty() && file >> word && word != key) {
  }
  return file >> word ? parse_integer(word) : std::nullopt;
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  std::array<const char*, 2> cache_keys;
};

constexpr CgroupFiles version_1{"/sys/fs/cgroup/memory",
                                "/memory.limit_in_bytes",
                                "/memory.usage_in_bytes",
                                {"total_active_file", "total_inactive_file"}};
constexpr CgroupFiles version_2{
    "/sys/fs/cgroup", "/memory.max", "/memory.current", {"active_file", "inactive_file"}};

/// A batch system sets its limit on an ancestor of the group, so every level is read.
Index room_in_cgroup(const std::string& root, const CgroupFiles& files, std::string group) {
  Index room = unlimited;
  while (true) {
    const std::string folder = (root + files.mount).append(group);
    if (const auto limit = read_number(folder + files.limit)) {
      Index used = read_number(folder + files.usage).value_or(0);
      for (const char* key : files.cache_keys) {
        used -= read_number(folder + "/memory.stat", key).value_or(0);
      }
      room = std::min(room, std::max<Index>(0, *limit - std::max<Index>(0, used)));
    }
    const auto parent = group.rfind('/');
    if (parent == std::string::npos) return room;
    group.resize(parent);
  }
}

}  // namespace

Index available_memory(const std::string& root) {
  const auto kilobytes = read_number(root + "/proc/meminfo", "MemAvailable:");
  Index room = kilobytes ? *kilobytes * 1024 : unlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::string group = line.substr(fields[0].size() + fields[1].size() + 2);
    if (fields[1].empty()) {
      room = std::min(room, room_in_cgroup(root, version_2, group));
    } else if (std::ranges::count(split(fields[1], ','), "memory") > 0) {
      room = std::min(room, room_in_cgroup(root, version_1, group));
    }
  }
  return room;
}

std::shared_ptr<std::byte> map_memory(std::size_t bytes) {
  std::size_t mapped = bytes + huge_page_bytes;
  void* const mapping =
      mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) {
    throw Error("cannot allocate " + size_text(static_cast<double>(bytes)) + ": " + errno_text() +
                "; use more clients or a smaller --box");
  }
  const auto unmap = [mapping, mapped](std::byte* /*aligned*/) { munmap(mapping, mapped); };
  void* aligned = mapping;
  std::align(huge_page_bytes, bytes, aligned, mapped);
  madvise(aligned, bytes, MADV_HUGEPAGE);  // Only advice: small pages work too.
  return {static_cast<std::byte*>(aligned), unmap};
}

void offer_memory_back(std::byte* memory, std::size_t bytes) {
  madvise(memory, bytes / huge_page_bytes * huge_page_bytes, MADV_FREE);
}

void keep_freed_memory() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is only one thread yet.
  mallopt(M_MMAP_THRESHOLD, mapped_block_bytes);
  mallopt(M_TRIM_THRESHOLD, 96 << 20);
  mallopt(M_ARENA_MAX, 1);
  // NOLINTEND(concurrency-mt-unsafe)
}

void return_freed_memory() { malloc_trim(0); }

}  // namespace teravox
