#include "server/cubes/file_cubes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "server/service.hpp"

namespace teravox {
namespace {

constexpr std::size_t most_remembered_patterns = 16;

void check_step(const std::string& name, Index step, Index steps) {
  if (step >= 0 && step < steps) return;
  throw field_error(
      "time", steps == 1 ? fmt::format(": {} is not a series; leave it out", printable(name))
                         : fmt::format(": {} has the steps 0 to {}", printable(name), steps - 1));
}

}  // namespace

FileCubes::Record FileCubes::open(Job& job, CubeOrigin named) {
  const Roots& roots = job.service().roots;
  named.roots = roots.folders();
  const bool is_pattern = roots.is_pattern(named.name);
  std::vector<MatchedFile> matched =
      is_pattern ? roots.match(named.name) : std::vector<MatchedFile>();
  if (matched.size() <= 1) {
    named.path = is_pattern ? matched.front().path : roots.resolve(named.name);
    Record record = job.service().cubes.open(job, named);
    check_step(named.name, named.step, record->series ? record->series->steps() : 1);
    return record;
  }
  named.path = roots.absolute(named.name);
  const Index step = std::exchange(named.step, 0);
  const std::shared_ptr<const Pattern> pattern = current(job, named, std::move(matched));
  if (pattern->series) return open_step(job, pattern->series, step);
  check_step(named.name, step, 1);
  return pattern->stack;
}

FileCubes::Record FileCubes::open_step(const Job& job, const std::shared_ptr<const Series>& series,
                                       Index step) {
  check_step(series->origin.name, step, series->steps());
  CubeOrigin origin =
      series->files.empty() ? series->origin : series->origin.of(series->files[step]);
  if (series->files.empty()) origin.step = step;
  const auto record = std::make_shared<CubeRecord>(*job.service().cubes.open(job, origin, series));
  if (!series->files.empty() && record->identity != series->files[step].identity)
    throw changed_while_read(origin.name);
  record->series = series;
  record->step = step;
  return record;
}

std::shared_ptr<const FileCubes::Pattern> FileCubes::current(Job& job, const CubeOrigin& origin,
                                                             std::vector<MatchedFile> matched) {
  const auto is_this = [&](const auto& pattern) { return pattern->origin == origin; };
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(patterns_, is_this);
  std::shared_ptr<const Pattern> known = found == patterns_.end() ? nullptr : *found;
  lock.unlock();
  if (known && known->matched == matched && joint_identity_of(known->parts) == known->identity)
    return known;

  MatchedCubes all = read_matches(origin, matched, job.service().pool, [&](Index done) {
    if (job.caller().cancelled.stop_requested()) throw cancellation();
    job.begin("reading headers", done, std::ssize(matched));
  });
  const auto pattern =
      std::make_shared<Pattern>(Pattern{origin, std::move(matched), all.parts, all.identity});
  if (all.stack) {
    CubeRecord stack{.metadata = std::move(*all.stack),
                     .origin = origin,
                     .identity = all.files.front().identity,
                     .allows_seeking = all.allows_seeking,
                     .format = all.format,
                     .parts = std::move(all.parts)};
    stack.origin.images = std::move(all.files);
    stack.identity.file = all.identity;
    pattern->stack = std::make_shared<CubeRecord>(std::move(stack));
  } else {
    pattern->series = std::make_shared<Series>(
        Series{origin, std::move(all.times), std::move(all.files), std::move(all.warnings)});
  }
  job.service().cubes.forget_files(job, [&](const CubeRecord& record) {
    return record.key() == origin.path && record.identity.file != all.identity;
  });
  lock.lock();
  std::erase_if(patterns_, is_this);
  patterns_.push_front(pattern);
  if (patterns_.size() > most_remembered_patterns) patterns_.pop_back();
  return pattern;
}

}  // namespace teravox
