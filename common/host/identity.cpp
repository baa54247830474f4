#include "common/host/identity.hpp"

#include <unistd.h>

#include <link.h>
#include <array>
#include <cstring>
#include <filesystem>
#include <span>

namespace teravox {

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

std::string program_beside(const std::string& name) {
  std::error_code error;
  const auto beside = std::filesystem::read_symlink("/proc/self/exe", error).replace_filename(name);
  return std::filesystem::exists(beside, error) ? beside.string() : name;
}

std::string build_id() {
  std::string id;
  const auto look_in_program = [](dl_phdr_info* program, std::size_t /*size*/, void* found) {
    for (const ElfW(Phdr) & segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
      const auto* const notes = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
      const auto padded = [](std::size_t bytes) { return (bytes + 3) / 4 * 4; };
      ElfW(Nhdr) note{};
      for (std::size_t at = 0; segment.p_type == PT_NOTE && at + sizeof note <= segment.p_memsz;
           at += padded(note.n_descsz)) {
        std::memcpy(&note, notes + at, sizeof note);
        at += sizeof note + padded(note.n_namesz);
        if (note.n_type == NT_GNU_BUILD_ID)
          static_cast<std::string*>(found)->assign(notes + at, note.n_descsz);
      }
    }
    return 1;  // The program comes first, and its libraries do not count.
  };
  ::dl_iterate_phdr(look_in_program, &id);
  std::string digits;
  for (const unsigned char byte : id) {
    digits += "0123456789abcdef"[byte / 16];
    digits += "0123456789abcdef"[byte % 16];
  }
  return digits;
}

}  // namespace teravox
