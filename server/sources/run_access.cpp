#include "server/sources/run_access.hpp"

#include "common/steps/runs.hpp"

namespace teravox {
namespace {

constexpr Index runs_in_a_batch = Index{1} << 17;
constexpr Index voxels_in_a_batch = Index{1} << 20;

/// Runs, cut where they cross from one client's part into another's.
struct SharedRuns {
  SharedRuns(std::span<const LabelledRun> runs, const Partition& partition)
      : of_client(static_cast<std::size_t>(partition.clients())) {
    int client = 0;
    for (const LabelledRun& whole : runs) {
      for (DetectedRun rest = whole.run; rest.size() > 0;) {
        while (!partition.owned(client).contains(rest.voxels().begin))
          client = (client + 1) % partition.clients();
        const Range columns{rest.x, lesser<Index>(rest.x_end, partition.owned(client).end.x)};
        of_client[client].push_back(DetectedRun::of(columns, rest.y, rest.z));
        parts.push_back({client, columns.size(), columns.end == rest.x_end});
        rest.x = static_cast<std::int32_t>(columns.end);
      }
    }
  }

  struct Part {
    int client;
    Index size;
    bool ends_its_run;
  };
  std::vector<std::vector<DetectedRun>> of_client;
  std::vector<Part> parts;
};

}  // namespace

void sum_runs(Job& job, const std::string& activity, const PlacedCube& placed, HoldingId mini_map,
              std::span<const LabelledRun> runs,
              const std::function<void(const LabelledRun&, const RunSums&)>& take) {
  const Index batches = ceil_div(std::ssize(runs), runs_in_a_batch);
  for (Index batch = 0; batch < batches; ++batch) {
    job.begin(activity, batch, batches);
    const Range some = Range{0, std::ssize(runs)}.share(batch, batches);
    const SharedRuns shared(runs.subspan(some.begin, some.size()), placed.cube->partition());
    const auto answers = job.run_each([&](int client) {
      return SumRunsStep{{placed.cube->id(), placed.box}, mini_map, shared.of_client[client]};
    });
    std::vector<std::size_t> next(answers.size());
    Index whole = some.begin;
    RunSums sums;
    for (const SharedRuns::Part& part : shared.parts) {
      sums.merge(answers[part.client][next[part.client]++]);
      if (part.ends_its_run) take(runs[whole++], std::exchange(sums, {}));
    }
  }
}

void RunReader::add(const LabelledRun& run) {
  waiting_.push_back(run);
  voxels_ += run.run.size();
  if (voxels_ >= voxels_in_a_batch || std::ssize(waiting_) >= runs_in_a_batch) flush();
}

void RunReader::flush() {
  if (waiting_.empty()) return;
  const SharedRuns shared(waiting_, placed_.cube->partition());
  const auto answers = job_.run_each(
      [&](int client) { return ReadRunsStep{placed_.cube->id(), shared.of_client[client]}; });
  std::vector<Index> next(answers.size());
  auto whole = waiting_.begin();
  std::vector<float> values;
  for (const SharedRuns::Part& part : shared.parts) {
    const float* const first = &answers[part.client][next[part.client]];
    next[part.client] += part.size;
    values.insert(values.end(), first, first + part.size);
    if (!part.ends_its_run) continue;
    take_(*whole++, values);
    values.clear();
  }
  waiting_.clear();
  voxels_ = 0;
}

}  // namespace teravox
