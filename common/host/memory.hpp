// How much memory this machine can still give.
#pragma once

#include <memory>
#include <string>

#include "common/base/host_device.hpp"

namespace teravox {

/// Returns the least of the Linux kernel's estimate and the room under every enclosing cgroup limit
/// (version 1 or 2), in bytes. File cache counts as free. `root` replaces / in the paths read.
Index available_memory(const std::string& root = "");

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

/// Allocates on huge pages where the system offers them, which makes filling the memory and strided
/// reads several times cheaper. Throws if there is not enough memory.
std::shared_ptr<std::byte> map_memory(std::size_t bytes);

/// Lets the system take back memory from map_memory() if it runs short, and count it as free. Until
/// then it can be written again without being cleared first.
void offer_memory_back(std::byte* memory, std::size_t bytes);

/// Makes the allocator keep what is freed, within bounds. By default every buffer of every frame
/// would be mapped, faulted in and unmapped again. Call before starting any thread.
void keep_freed_memory();

/// The allocator maps a block this large anew, and makes no use of what it has kept.
inline constexpr int mapped_block_bytes = 32 << 20;

/// Gives the system whatever the allocator has kept.
void return_freed_memory();

}  // namespace teravox
