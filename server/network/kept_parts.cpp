#include "server/network/kept_parts.hpp"

#include "common/base/error.hpp"
#include "common/host/nameless_file.hpp"

namespace teravox {

bool KeptParts::add(const std::string& part) {
  constexpr Index most_in_memory = Index{256} << 10;
  const Index start = places_.empty() ? 0 : places_.back().end;
  const Range place = places_.emplace_back(Range{start, start + std::ssize(part)});
  if (place.end <= most_in_memory) {
    first_ += part;
  } else if (is_whole_) {
    if (!rest_.is_open()) rest_ = nameless_file(scratch_);
    is_whole_ = ::pwrite(rest_.number(), part.data(), part.size(), start) == place.size();
    if (!is_whole_) rest_ = {};
  }
  return is_whole_;
}

std::string KeptParts::read(Index index) const {
  const Range place = places_.at(static_cast<std::size_t>(index));
  if (is_whole_ && place.end <= std::ssize(first_)) return first_.substr(place.begin, place.size());
  std::string part(static_cast<std::size_t>(place.size()), '\0');
  if (!is_whole_ || ::pread(rest_.number(), part.data(), part.size(), place.begin) != place.size())
    throw Error(
        "the clients were lost, and the server has no whole copy of the upload; send it again",
        Fault::unreachable);
  return part;
}

}  // namespace teravox
